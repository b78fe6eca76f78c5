#!lua
-- Decides attempts in order. Holds the units of those it admits and queues them, in this one step.
-- Returns nil if the shard is not open. Otherwise { seq, tag, unitAmount, verdicts }, with one line for each attempt:
-- "admitted", "placed", a refusal code, or the claim that is already queued for the same id or key.

local attempts_text = ARGV[1] -- lines of "buyer key id quantity shownAmount", with "-" for what is missing
local rate = tonumber(ARGV[2])
local max_pending = tonumber(ARGV[3])
local channel, shard_name = ARGV[4], ARGV[5]
local now = tonumber(ARGV[6]) -- empty for the server's clock

local shard = load_shard()
if shard.status ~= 'open' then return nil end
if not now then
  local time = redis.call('TIME')
  now = time[1] * 1000 + math.floor(time[2] / 1000)
end

local rules = redis.call('HMGET', META, 'startsAt', 'endsAt', 'paused', 'limit', 'unitAmount', 'rateSecond')
local limit, unit_amount, rate_second = tonumber(rules[4]), rules[5], tonumber(rules[6])
local shut = (now < tonumber(rules[1]) and 'not_started')
  or (rules[2] ~= '' and now >= tonumber(rules[2]) and 'ended')
  or (rules[3] == '1' and 'paused')

-- Most attempts are refused, so each is taken apart only as far as a refusal needs: every new string costs Lua a hash.
local count, buyers, key_fields, rests, keyed = 0, {}, {}, {}, {}
for key_field, buyer, rest in string.gmatch(attempts_text, '((%S+) %S+) ([^\n]+)') do
  count = count + 1
  buyers[count], rests[count] = buyer, rest
  if #key_field > #buyer + 2 then
    key_fields[count] = key_field
    keyed[#keyed + 1] = key_field
  end
end
local units = call_with('HMGET', UNITS, buyers)
local key_owners = read_fields(REQUEST_KEYS, keyed)
local pending_claims = redis.call('ZCARD', PENDING)

-- The buyer's rate is the token bucket that buyer-rate.ts explains. With nothing to win, there is nothing to ration.
if shut or shard.free <= shard.pending_units then rate = 0 end
local second, elapsed = math.floor(now / 1000), (now % 1000) * rate
local marks, old_marks = {}, {}
if rate > 0 and rate_second == second then
  marks, old_marks = call_with('HMGET', RATE_CURRENT, buyers), call_with('HMGET', RATE_PREVIOUS, buyers)
elseif rate > 0 and rate_second == second - 1 then
  old_marks = call_with('HMGET', RATE_CURRENT, buyers)
end

local new_marks, new_units, new_keys, admitted, lines = {}, {}, {}, {}, {}

local function within_rate(i, buyer)
  local mark = new_marks[buyer] or tonumber(marks[i]) or (tonumber(old_marks[i]) or 0) - 1000 * rate
  local next_mark = math.max(mark, elapsed) + 1000
  if next_mark - elapsed > 1000 * rate then return false end
  new_marks[buyer] = next_mark
  return true
end

local function decide(i)
  local buyer, key_field = buyers[i], key_fields[i]
  local held = new_units[buyer] or tonumber(units[i]) or 0
  local owner = key_field and (new_keys[key_field] or key_owners[key_field])
  if owner == 'placed' then return owner end
  if held > 0 then
    local id = owner or string.match(rests[i], '%S+')
    local queued = admitted[id] or pending_with(buyer .. ' ' .. id)[1]
    if queued then return queued end
  end

  if shut then return shut end
  if rate > 0 and not within_rate(i, buyer) then return 'rate_limited' end
  local digits, shown = string.match(rests[i], ' (%d+) (%S+)')
  local quantity = tonumber(digits)
  if held + quantity > limit then return 'limit_reached' end
  local free = shard.free - shard.pending_units
  if free <= 0 then return 'sold_out' end
  if quantity > free then return 'not_enough_stock' end
  if shown ~= '-' and shown ~= unit_amount then return 'price_changed' end
  if pending_claims + #lines >= max_pending then return 'unavailable' end

  local id, key = string.match(rests[i], '%S+'), key_field and string.sub(key_field, #buyer + 2) or '-'
  local line = buyer .. ' ' .. id .. ' ' .. digits .. ' ' .. key .. ' ' .. unit_amount
  shard.pending_units = shard.pending_units + quantity
  new_units[buyer] = held + quantity
  if key_field then new_keys[key_field] = id end
  admitted[id] = line
  lines[#lines + 1] = line
  return 'admitted'
end

local verdicts = {}
for i = 1, count do verdicts[i] = decide(i) end

if next(new_marks) then
  if rate_second ~= second then
    redis.call('UNLINK', RATE_PREVIOUS)
    if rate_second == second - 1 and redis.call('EXISTS', RATE_CURRENT) == 1 then
      redis.call('RENAME', RATE_CURRENT, RATE_PREVIOUS)
    else
      redis.call('UNLINK', RATE_CURRENT)
    end
    redis.call('HSET', META, 'rateSecond', string.format('%d', second))
  end
  write_fields(RATE_CURRENT, new_marks)
  redis.call('PEXPIRE', RATE_CURRENT, 3000)
end

if #lines > 0 then
  begin_writing()
  local scored = {}
  for i, line in ipairs(lines) do scored[2 * i - 1], scored[2 * i] = '0', line end
  call_with('ZADD', PENDING, scored)
  write_fields(UNITS, new_units)
  write_fields(REQUEST_KEYS, new_keys)
  redis.call('XADD', QUEUE, '*', 'count', #lines, 'claims', table.concat(lines, '\n'))
  end_writing(shard)
  redis.call('PUBLISH', channel, shard_name)
end

return { shard.seq, shard.tag, unit_amount, table.concat(verdicts, '\n') }
