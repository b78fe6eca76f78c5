-- Finding pending claims. A buyer's record in UNITS names the lots to look in, and is not touched when one is done.

local lots = {}

-- False if none of its claims is pending.
local function lot_numbered(number)
  if lots[number] == nil then
    local text = redis.call('HGET', PENDING, number)
    local _, head_end, claims, units, price, call = string.find(text or '', '^(%d+) (%d+) (%d+) (%S+)\n')
    lots[number] = text and {
      number = number, claims = tonumber(claims), units = tonumber(units), price = price, call = call,
      text = text, head_end = head_end,
    }
  end
  return lots[number]
end

-- Takes a record of UNITS apart: the buyer's units, and those of their lots that are still pending.
local function read_record(record)
  if not record then return 0, {} end
  local units, own = tonumber(string.match(record, '^%S+')), {}
  for number in string.gmatch(record, ' (%d+)') do own[#own + 1] = lot_numbered(number) or nil end
  return units, own
end

-- The next claim of the lot that starts with these words, and where it ends.
local function find_claim(lot, words, from)
  local start = string.find(lot.text, '\n' .. words, from or 1, true)
  if not start then return nil end
  local stop = string.find(lot.text, '\n', start + 1, true)
  return string.sub(lot.text, start + 1, stop), stop
end

local function write_lot(number, claims, units, price, call, lines)
  redis.call('HSET', PENDING, number, string.format('%d %d %s %s\n', claims, units, price, call) .. lines)
end
