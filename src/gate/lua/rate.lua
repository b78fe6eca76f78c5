-- The buyer's rate: the token bucket that buyer-rate.ts explains.

-- Returns allows(i), which spends an attempt of the i-th buyer if one is left, and save().
local function ration(buyers, rate, now)
  local second, elapsed = math.floor(now / 1000), (now % 1000) * rate
  local stored_second = tonumber(redis.call('HGET', META, 'rateSecond'))
  local marks, old_marks = {}, {}
  if stored_second == second then
    marks, old_marks = call_with('HMGET', RATE_CURRENT, buyers), call_with('HMGET', RATE_PREVIOUS, buyers)
  elseif stored_second == second - 1 then
    old_marks = call_with('HMGET', RATE_CURRENT, buyers)
  end
  local new_marks, writes, count = {}, {}, 0
  local first_mark = string.format('%d', elapsed + 1000)

  local function allows(i)
    local buyer, text = buyers[i], first_mark
    local mark = new_marks[buyer] or marks[i] or (old_marks[i] and old_marks[i] - 1000 * rate)
    if mark then
      local next_mark = math.max(mark, elapsed) + 1000
      if next_mark - elapsed > 1000 * rate then return false end
      text = string.format('%d', next_mark)
    end
    new_marks[buyer], writes[count + 1], writes[count + 2], count = text, buyer, text, count + 2
    return true
  end

  local function save()
    if count == 0 then return end
    if stored_second ~= second then
      redis.call('UNLINK', RATE_PREVIOUS)
      if stored_second == second - 1 and redis.call('EXISTS', RATE_CURRENT) == 1 then
        redis.call('RENAME', RATE_CURRENT, RATE_PREVIOUS)
      else
        redis.call('UNLINK', RATE_CURRENT)
      end
      redis.call('HSET', META, 'rateSecond', string.format('%d', second))
    end
    call_with('HSET', RATE_CURRENT, writes)
    redis.call('PEXPIRE', RATE_CURRENT, 3000)
  end

  return allows, save
end
