-- Placed at the top of every script: the keys of one shard, and what the scripts share.
--
-- A claim is the line "buyer id quantity key unitAmount". The buyer is percent-encoded, and a missing key is "-".
-- Large numbers stay the strings they came as, because Lua prints only 14 digits.

local META = KEYS[1]          -- hash: head, rules and counts
local UNITS = KEYS[2]         -- hash: buyer -> units, placed and pending together
local REQUEST_KEYS = KEYS[3]  -- hash: "buyer key" -> the id of a pending claim, or "placed"
local PENDING = KEYS[4]       -- sorted set of claims, all scored 0, so that a buyer's lie side by side
local QUEUE = KEYS[5]         -- stream: one entry for each call that admitted claims
local RATE_CURRENT = KEYS[6]  -- hash: buyer -> mark, for this second
local RATE_PREVIOUS = KEYS[7] -- the same for the second before
local GROUP = 'writers'
local CLAIM = '((%S+) (%S+) (%d+) (%S+) %d+)'

local function load_shard()
  local meta = redis.call('HMGET', META, 'seq', 'tag', 'open', 'writing', 'free', 'pendingUnits')
  local status = 'loading'
  -- Redis does not roll a failed script back. "writing" is set before a script's writes and cleared by its last.
  if meta[4] == '1' then status = 'damaged'
  elseif not meta[1] then status = 'empty'
  elseif meta[3] == '1' then status = redis.call('EXISTS', QUEUE) == 1 and 'open' or 'damaged' end
  return {
    seq = meta[1] or '0', tag = meta[2] or '-', status = status,
    free = tonumber(meta[5]) or 0, pending_units = tonumber(meta[6]) or 0,
  }
end

local function begin_writing()
  redis.call('HSET', META, 'writing', '1')
end

local function end_writing(shard)
  redis.call('HSET', META, 'writing', '0', 'pendingUnits', string.format('%d', shard.pending_units))
end

local function describe(shard)
  local pending, queued = redis.call('ZCARD', PENDING), redis.call('XLEN', QUEUE)
  local stranded = (pending > 0 and queued == 0) or (pending == 0 and shard.pending_units ~= 0)
  local status = stranded and 'damaged' or shard.status
  return { shard.seq, shard.tag, status, shard.free, pending, redis.call('HLEN', UNITS), queued }
end

-- Runs "command key args...", in pieces because unpack fails near 8,000 values. Returns the joined array replies.
local function call_with(command, key, args)
  if #args > 0 and #args <= 4000 then return redis.call(command, key, unpack(args)) end
  local replies = {}
  for first = 1, #args, 4000 do
    local reply = redis.call(command, key, unpack(args, first, math.min(first + 3999, #args)))
    if type(reply) == 'table' then
      for i = 1, #reply do replies[first + i - 1] = reply[i] end
    end
  end
  return replies
end

-- Returns a table from each of the fields to its value, or to false.
local function read_fields(key, fields)
  local values, by_field = call_with('HMGET', key, fields), {}
  for i = 1, #fields do by_field[fields[i]] = values[i] end
  return by_field
end

local function write_fields(key, by_field)
  local args = {}
  for field, value in pairs(by_field) do
    args[#args + 1] = field
    args[#args + 1] = type(value) == 'number' and string.format('%d', value) or value
  end
  call_with('HSET', key, args)
end

-- Adds to buyers' units, and keeps no field for a buyer who is back at zero.
local function add_units(moved)
  local buyers, totals, gone = {}, {}, {}
  for buyer in pairs(moved) do buyers[#buyers + 1] = buyer end
  for buyer, units in pairs(read_fields(UNITS, buyers)) do
    local total = (tonumber(units) or 0) + moved[buyer]
    if total == 0 then gone[#gone + 1] = buyer else totals[buyer] = total end
  end
  write_fields(UNITS, totals)
  call_with('HDEL', UNITS, gone)
end

-- Takes the claims out of the pending set. Calls visit(was_pending, buyer, id, quantity, key) for each.
local function drop_pending(shard, text, visit)
  local lines, dropped, seen = {}, {}, {}
  for line in string.gmatch(text, '[^\n]+') do lines[#lines + 1] = line end
  local scores = call_with('ZMSCORE', PENDING, lines)
  for i, line in ipairs(lines) do
    local _, buyer, id, quantity, key = string.match(line, CLAIM)
    local was_pending = scores[i] and not seen[line]
    seen[line] = true
    if was_pending then
      dropped[#dropped + 1] = line
      shard.pending_units = shard.pending_units - quantity
    end
    visit(was_pending, buyer, id, tonumber(quantity), key)
  end
  call_with('ZREM', PENDING, dropped)
end

-- The pending claims whose line starts with these words.
local function pending_with(words)
  return redis.call('ZRANGEBYLEX', PENDING, '[' .. words .. ' ', '(' .. words .. '!')
end
