#!lua
-- Decides attempts in order. Holds the units of those it admits and queues them, in this one step.
-- Returns nil if the shard is not open. Otherwise { seq, tag, unitAmount, verdicts }, with one line for each attempt:
-- "admitted", "placed", a refusal code, or the claim that is already queued for the same id or key.

local attempts_text = ARGV[1] -- lines of "buyer id quantity key shownAmount", with "-" for what is missing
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

local attempts, buyers, lines, key_fields = {}, {}, {}, {}
for text, buyer, id, quantity, key, shown in string.gmatch(attempts_text, '((%S+) (%S+) (%d+) (%S+)) (%S+)') do
  local attempt = { buyer = buyer, id = id, quantity = tonumber(quantity), shown = shown, line = text .. ' ' .. unit_amount }
  if key ~= '-' then
    attempt.key_field = buyer .. ' ' .. key
    key_fields[#key_fields + 1] = attempt.key_field
  end
  attempts[#attempts + 1] = attempt
  buyers[#attempts] = buyer
end

local units = read_fields(UNITS, buyers)
local key_owners = read_fields(REQUEST_KEYS, key_fields)
local pending_claims = redis.call('ZCARD', PENDING)

-- The buyer's rate is the token bucket that buyer-rate.ts explains.
local second, elapsed = math.floor(now / 1000), (now % 1000) * rate
local marks, old_marks = {}, {}
if rate > 0 and not shut then
  if rate_second == second then
    marks, old_marks = read_fields(RATE_CURRENT, buyers), read_fields(RATE_PREVIOUS, buyers)
  elseif rate_second == second - 1 then
    old_marks = read_fields(RATE_CURRENT, buyers)
  end
end

local new_marks, new_units, new_keys, admitted = {}, {}, {}, {}

local function within_rate(buyer)
  if rate == 0 then return true end
  local mark = new_marks[buyer] or tonumber(marks[buyer]) or (tonumber(old_marks[buyer]) or 0) - 1000 * rate
  local next_mark = math.max(mark, elapsed) + 1000
  if next_mark - elapsed > 1000 * rate then return false end
  new_marks[buyer] = next_mark
  return true
end

local function decide(attempt)
  local buyer, quantity = attempt.buyer, attempt.quantity
  local held = new_units[buyer] or tonumber(units[buyer]) or 0

  local owner = attempt.key_field and (new_keys[attempt.key_field] or key_owners[attempt.key_field])
  if owner == 'placed' then return owner end
  if held > 0 then
    local id = owner or attempt.id
    local queued = admitted[id] or pending_with(buyer .. ' ' .. id)[1]
    if queued then return queued end
  end

  if shut then return shut end
  if not within_rate(buyer) then return 'rate_limited' end
  if held + quantity > limit then return 'limit_reached' end
  local free = shard.free - shard.pending_units
  if free <= 0 then return 'sold_out' end
  if quantity > free then return 'not_enough_stock' end
  if attempt.shown ~= '-' and attempt.shown ~= unit_amount then return 'price_changed' end
  if pending_claims + #lines >= max_pending then return 'unavailable' end

  shard.pending_units = shard.pending_units + quantity
  new_units[buyer] = held + quantity
  if attempt.key_field then new_keys[attempt.key_field] = attempt.id end
  admitted[attempt.id] = attempt.line
  lines[#lines + 1] = attempt.line
  return 'admitted'
end

local verdicts = {}
for i, attempt in ipairs(attempts) do verdicts[i] = decide(attempt) end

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
