#!lua
-- Decides attempts in order. Holds the units of those it admits and queues them as a lot, in this one step.
-- Returns nil if the shard is not open. Otherwise { seq, tag, free, price, verdicts, lots taken }. The verdicts, joined by
-- commas, are "admitted", "placed", a refusal code, or "price:claim" for a claim that is queued already.

-- Every string that Lua makes costs it a hash, so what each decision needs comes ready, and the lines are left whole.
local buyers, key_fields, quantities, shown_prices = unpack(cjson.decode(ARGV[1])) -- false where one is missing
local lines_text = ARGV[2]
local call = string.match(lines_text, '^%S+ %S+ (%S+)') -- its first id, by which it is known if it runs twice
local rate, max_pending = tonumber(ARGV[3]), tonumber(ARGV[4])
local take_claims = tonumber(ARGV[5]) -- 0 unless the caller's own writer is ready for more
local channel, shard_name = ARGV[6], ARGV[7]
local given_time = ARGV[8]

local shard = load_shard()
if shard.status ~= 'open' then return nil end
local now = time_or(given_time)

local rules = redis.call('HMGET', META, 'startsAt', 'endsAt', 'paused', 'limit', 'unitAmount', 'lots')
local limit, price, price_number = tonumber(rules[4]), rules[5], tonumber(rules[5])
local number = string.format('%d', (rules[6] or 0) + 1)
local shut = (rules[2] ~= '' and now >= tonumber(rules[2]) and 'ended')
  or (now < tonumber(rules[1]) and 'not_started')
  or (rules[3] == '1' and 'paused')
local free, room = shard.free - shard.pending_units, max_pending - shard.pending_claims

local keyed = {}
for i = 1, #buyers do keyed[#keyed + 1] = key_fields[i] or nil end
local records, key_lots, keys_read = call_with('HMGET', UNITS, buyers), call_with('HMGET', REQUEST_KEYS, keyed), 0
local allows, save_rate
-- With nothing to win, there is nothing to ration.
if rate > 0 and free > 0 and not shut then allows, save_rate = ration(buyers, rate, now) end

local lines
local function line_of(i)
  if not lines then
    lines = {}
    for line in string.gmatch(lines_text, '[^\n]+\n') do lines[#lines + 1] = line end
  end
  return lines[i]
end

local count, new_units, new_keys, unit_writes, key_writes = 0, {}, {}, {}, {}
local ONE_UNIT = '1 ' .. number
-- Each is looked at whenever its buyer is, so they must not pile up while the database is away.
local MAX_LOTS_A_BUYER = 100

local function queued_in(lot, words)
  local claim = lot and find_claim(lot, words)
  return claim and lot.price .. ':' .. claim
end

-- The buyers of a lot mostly have the same record, so each is read once.
local holdings, NEWCOMER = {}, { units = 0, lots = 0, numbers = '' }
local function holding_of(record)
  if holdings[record] then return holdings[record] end
  local units, own = read_record(record)
  local holding = { units = units, lots = #own, numbers = '' }
  for _, lot in ipairs(own) do
    holding.numbers = holding.numbers .. ' ' .. lot.number
    if lot.call == call then holding.same_call = lot end
  end
  holdings[record] = holding
  return holding
end

local function decide(i)
  local buyer, key_field, quantity, record = buyers[i], key_fields[i], quantities[i], records[i]
  if key_field then
    keys_read = keys_read + 1
    local key_lot = key_lots[keys_read]
    if new_keys[key_field] then return price .. ':' .. line_of(new_keys[key_field]) end
    if key_lot then return queued_in(key_lot ~= 'placed' and lot_numbered(key_lot), key_field .. ' ') or 'placed' end
  end
  local holding = record and holding_of(record) or NEWCOMER
  local queued = not key_field and holding.same_call and queued_in(holding.same_call, line_of(i))
  if queued then return queued end
  local held = new_units[buyer] or holding.units

  if shut then return shut end
  if allows and not allows(i) then return 'rate_limited' end
  if held + quantity > limit then return 'limit_reached' end
  if free <= 0 then return 'sold_out' end
  if quantity > free then return 'not_enough_stock' end
  if shown_prices[i] and shown_prices[i] ~= price_number then return 'price_changed' end
  if count >= room or holding.lots >= MAX_LOTS_A_BUYER then return 'unavailable' end

  count, free, held = count + 1, free - quantity, held + quantity
  new_units[buyer], unit_writes[2 * count - 1] = held, buyer
  unit_writes[2 * count] = held == 1 and ONE_UNIT or string.format('%d', held) .. holding.numbers .. ' ' .. number
  if key_field then
    new_keys[key_field] = i
    key_writes[#key_writes + 1] = key_field
    key_writes[#key_writes + 1] = number
  end
  return 'admitted'
end

local verdicts = {}
for i = 1, #buyers do verdicts[i] = decide(i) end
if save_rate then save_rate() end

if count > 0 then
  local claims, units = lines_text, shard.free - shard.pending_units - free
  if count < #buyers then
    local admitted = {}
    for i = 1, #buyers do admitted[#admitted + 1] = verdicts[i] == 'admitted' and line_of(i) or nil end
    claims = table.concat(admitted)
  end
  begin_writing()
  redis.call('HSET', META, 'lots', number)
  write_lot(number, count, units, price, call, claims)
  call_with('HSET', UNITS, unit_writes)
  call_with('HSET', REQUEST_KEYS, key_writes)
  redis.call('XADD', QUEUE, '*', 'count', count, 'price', price, 'claims', claims)
  shard.pending_claims, shard.pending_units = shard.pending_claims + count, shard.pending_units + units
  end_writing(shard)
  if not take_new(take_claims) then redis.call('PUBLISH', channel, shard_name) end
end

return { shard.seq, shard.tag, shard.free, price, table.concat(verdicts, ','), taken }
