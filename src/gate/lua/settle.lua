#!lua flags=allow-oom
-- Drops a batch that the ledger has decided, and tells the other instances. The claims that became orders left their
-- lots when their commit was applied, so any still there took nothing and give their units back.
-- Returns 1, or 0 with nothing done if the shard has not yet applied that commit.

local seq = tonumber(ARGV[1])
local claims_text, ids_text = ARGV[2], ARGV[3]
local channel, message = ARGV[4], ARGV[5]

local shard = load_shard()
if shard.status == 'damaged' or tonumber(shard.seq) < seq then return 0 end
begin_writing()

local moved, freed_keys = {}, {}
drop_claims(shard, claims_text, function(was_pending, buyer, key, quantity)
  if not was_pending then return end
  moved[buyer] = (moved[buyer] or 0) - quantity
  local field = buyer .. ' ' .. key
  if key ~= '-' and redis.call('HGET', REQUEST_KEYS, field) ~= 'placed' then freed_keys[#freed_keys + 1] = field end
end)
add_units(moved)
call_with('HDEL', REQUEST_KEYS, freed_keys)

local ids = {}
for id in string.gmatch(ids_text, '%S+') do ids[#ids + 1] = id end
if #ids > 0 then
  redis.call('XACK', QUEUE, GROUP, unpack(ids))
  redis.call('XDEL', QUEUE, unpack(ids))
end

end_writing(shard)
if message ~= '' then redis.call('PUBLISH', channel, message) end
return 1
