#!lua flags=allow-oom
-- Hands out evenly spaced instants for the calls to one provider, as pace.ts does.
-- Returns how long the caller has to wait for theirs, or -1.

local PACE = KEYS[1] -- hash: next, queue
local interval_ms, max_wait_ms, queue_ms, given_time = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]

local now = time_or(given_time)
local stored = redis.call('HMGET', PACE, 'next', 'queue')
local at, queue_until = math.max(now, tonumber(stored[1]) or 0), tonumber(stored[2]) or 0

local function save(next_at, until_at)
  redis.call('HSET', PACE, 'next', string.format('%.3f', next_at), 'queue', string.format('%.3f', until_at))
  redis.call('PEXPIRE', PACE, math.ceil(next_at - now) + 60000)
end

if max_wait_ms and now < queue_until then return -1 end
if max_wait_ms and at - now > max_wait_ms then
  save(at, now + queue_ms)
  return -1
end
if not max_wait_ms and queue_ms > 0 then queue_until = math.max(queue_until, at + queue_ms) end
save(at + interval_ms, queue_until)
return math.floor(at - now)
