-- Taking claims out of their lots, and moving buyers' units.

local CLAIM = '((%S+) (%S+) %S+ (%d+)\n)'

local function drop_lot(shard, lot)
  shard.pending_claims, shard.pending_units = shard.pending_claims - lot.claims, shard.pending_units - lot.units
  redis.call('HDEL', PENDING, lot.number)
  lots[lot.number] = false
end

-- Drops the lots with which the text begins, without looking at their claims one by one. Returns the rest of it.
local function drop_whole_lots(shard, text)
  local at = 1
  while at <= #text do
    local _, own = read_record(redis.call('HGET', UNITS, string.match(text, '^%S+', at)))
    local lot = own[1]
    local lines = lot and string.sub(lot.text, lot.head_end + 1)
    if not lot or string.sub(text, at, at + #lines - 1) ~= lines then break end
    drop_lot(shard, lot)
    at = at + #lines
  end
  return string.sub(text, at)
end

local function shrink_lot(shard, lot, dropped)
  local kept, units = {}, 0
  for line, _, _, quantity in string.gmatch(string.sub(lot.text, lot.head_end + 1), CLAIM) do
    if not dropped[line] then kept[#kept + 1], units = line, units + quantity end
  end
  drop_lot(shard, lot)
  if #kept == 0 then return end
  shard.pending_claims, shard.pending_units = shard.pending_claims + #kept, shard.pending_units + units
  write_lot(lot.number, #kept, units, lot.price, lot.call, table.concat(kept))
  lots[lot.number] = nil
end

-- Drops those of the claims that are pending. Calls visit(was_pending, buyer, key, quantity) for each.
local function drop_claims(shard, text, visit)
  local buyers, dropped, touched, i = {}, {}, {}, 0
  for buyer in string.gmatch(text, '(%S+)[^\n]+') do buyers[#buyers + 1] = buyer end
  local records = call_with('HMGET', UNITS, buyers)
  for line, buyer, key, quantity in string.gmatch(text, CLAIM) do
    i = i + 1
    local was_pending = false
    if records[i] and not dropped[line] then
      for _, lot in ipairs(select(2, read_record(records[i]))) do
        if find_claim(lot, line) then was_pending, dropped[line], touched[lot.number] = true, true, lot end
      end
    end
    visit(was_pending, buyer, key, tonumber(quantity))
  end
  for _, lot in pairs(touched) do shrink_lot(shard, lot, dropped) end
end

-- Adds to buyers' units, and keeps no record of a buyer who is back at zero.
local function add_units(moved)
  local buyers, writes, gone = {}, {}, {}
  for buyer in pairs(moved) do buyers[#buyers + 1] = buyer end
  local records = call_with('HMGET', UNITS, buyers)
  for i, buyer in ipairs(buyers) do
    local units, numbers = string.match(records[i] or '0', '^(%S+)(.*)')
    local total = units + moved[buyer]
    if total == 0 then
      gone[#gone + 1] = buyer
    else
      writes[#writes + 1] = buyer
      writes[#writes + 1] = string.format('%d', total) .. numbers
    end
  end
  call_with('HSET', UNITS, writes)
  call_with('HDEL', UNITS, gone)
end
