-- Placed at the top of every script: the keys of one shard, and what all scripts share.
--
-- A claim is the line "buyer key id quantity\n". The buyer is percent-encoded, and a missing key is "-".
-- The claims that one call admitted are a lot. They have one price, and nearly always become orders together.
-- Large numbers stay the strings they came as, because Lua prints only 14 digits.

local META = KEYS[1]          -- hash: head, rules and counts
local UNITS = KEYS[2]         -- hash: buyer -> units, placed and pending together, then the numbers of the buyer's lots
local REQUEST_KEYS = KEYS[3]  -- hash: "buyer key" -> "placed", or the number of a lot: placed unless pending in it
local PENDING = KEYS[4]       -- hash: number of a lot -> "claims units price call\n", then those of its claims that are pending
local QUEUE = KEYS[5]         -- stream: one entry for each lot
local RATE_CURRENT = KEYS[6]  -- hash: buyer -> mark, for this second
local RATE_PREVIOUS = KEYS[7] -- the same for the second before
local GROUP = 'writers'

local function load_shard()
  local meta = redis.call('HMGET', META, 'seq', 'tag', 'open', 'writing', 'free', 'pendingUnits', 'pendingClaims')
  local status = 'loading'
  -- Redis does not roll a failed script back. "writing" is set before a script's writes and cleared by its last.
  if meta[4] == '1' then status = 'damaged'
  elseif not meta[1] then status = 'empty'
  elseif meta[3] == '1' then status = redis.call('EXISTS', QUEUE) == 1 and 'open' or 'damaged' end
  return {
    seq = meta[1] or '0', tag = meta[2] or '-', status = status,
    free = tonumber(meta[5]) or 0, pending_units = tonumber(meta[6]) or 0, pending_claims = tonumber(meta[7]) or 0,
  }
end

local function begin_writing()
  redis.call('HSET', META, 'writing', '1')
end

local function end_writing(shard)
  redis.call('HSET', META, 'writing', '0', 'pendingUnits', string.format('%d', shard.pending_units),
    'pendingClaims', string.format('%d', shard.pending_claims))
end

local function describe(shard)
  local lots, queued = redis.call('HLEN', PENDING), redis.call('XLEN', QUEUE)
  local stranded = (lots > 0 and queued == 0) or (lots == 0 and shard.pending_units ~= 0)
  local status = stranded and 'damaged' or shard.status
  return { shard.seq, shard.tag, status, shard.free, shard.pending_claims, redis.call('HLEN', UNITS), queued }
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
