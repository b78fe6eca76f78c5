#!lua flags=allow-oom
-- Applies a delta from the journal, only if it follows the shard's head. Returns the shard's state either way.

local after_seq, after_tag, seq, tag = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local free, open = ARGV[5], ARGV[6] == '1'
local placed_text = ARGV[7] -- claims that became orders
local moved_text = ARGV[8]  -- lines of "buyer units"
local starts_at, ends_at, paused, limit, unit_amount = unpack(ARGV, 9, 13) -- only when the rules changed

local shard = load_shard()
if shard.status == 'damaged' or shard.seq ~= after_seq or shard.tag ~= after_tag then return describe(shard) end

-- Keys that outlived their META belong to no head, and would be counted twice.
if shard.status == 'empty' then redis.call('UNLINK', unpack(KEYS)) end
begin_writing()

local moved, placed_keys = {}, {}
for buyer, units in string.gmatch(moved_text, '(%S+) (%S+)') do moved[buyer] = tonumber(units) end
drop_claims(shard, drop_whole_lots(shard, placed_text), function(was_pending, buyer, key, quantity)
  if not was_pending then moved[buyer] = (moved[buyer] or 0) + quantity end
  if key == '-' then return end
  placed_keys[#placed_keys + 1] = buyer .. ' ' .. key
  placed_keys[#placed_keys + 1] = 'placed'
end)
add_units(moved)
call_with('HSET', REQUEST_KEYS, placed_keys)

if starts_at then
  redis.call('HSET', META, 'startsAt', starts_at, 'endsAt', ends_at, 'paused', paused, 'limit', limit,
    'unitAmount', unit_amount)
end
if open and shard.status ~= 'open' then
  -- At 0, not at $: the group must see every claim that the stream will ever hold.
  redis.call('XGROUP', 'CREATE', QUEUE, GROUP, '0', 'MKSTREAM')
  redis.call('HSET', META, 'open', '1')
end
redis.call('HSET', META, 'seq', seq, 'tag', tag, 'free', free)
end_writing(shard)
return describe(load_shard())
