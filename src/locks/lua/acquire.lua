-- Takes the lock if it is free. Safe to run twice: a client may resend it after a reconnection.
-- Returns { 'granted', token } or { 'taken', milliseconds left of the holder's lease }.
local lock, fence = KEYS[1], KEYS[2]
local owner, leaseMs = ARGV[1], ARGV[2]

local holder = redis.call('GET', lock)
if holder and holder ~= owner then
  return { 'taken', redis.call('PTTL', lock) }
end

-- Never below the clock in microseconds, so that tokens still rise after a wipe or a failover lost the counter.
local time = redis.call('TIME')
local token = math.max(tonumber(redis.call('GET', fence) or 0) + 1, time[1] * 1000000 + time[2])
-- Lua's own conversion keeps only 14 digits.
local digits = string.format('%.0f', token)
redis.call('SET', fence, digits)
redis.call('SET', lock, owner, 'PX', leaseMs)
return { 'granted', digits }
