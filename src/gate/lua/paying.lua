#!lua flags=allow-oom
-- Marks orders whose money is on its way to the ledger. Given none, it returns those that are marked.
-- The key has no time to live, which would let Redis evict it.

local PAYING = KEYS[1] -- sorted set: order id -> when its mark ends
local order_ids, for_ms, given_time = cjson.decode(ARGV[1]), tonumber(ARGV[2]), ARGV[3]

local now = time_or(given_time)
redis.call('ZREMRANGEBYSCORE', PAYING, '-inf', string.format('%d', now))
if #order_ids == 0 then return redis.call('ZRANGE', PAYING, 0, -1) end

local ends_at = string.format('%d', now + for_ms)
for _, id in ipairs(order_ids) do redis.call('ZADD', PAYING, ends_at, id) end
return {}
