#!lua flags=allow-oom
-- Deletes the shard, if it is still at the head on which the caller based that decision. Returns 1 if it did.

local seq, tag, only_idle = ARGV[1], ARGV[2], ARGV[3] == '1'

local shard = load_shard()
if shard.seq ~= seq or shard.tag ~= tag then return 0 end
if only_idle and redis.call('XLEN', QUEUE) > 0 then return 0 end
redis.call('UNLINK', unpack(KEYS))
return 1
