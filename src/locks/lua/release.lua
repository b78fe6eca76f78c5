-- Frees the lock if it is the owner's, and tells the waiters.
-- Returns 1, or 0 if the lock is not the owner's.
local lock = KEYS[1]
local owner, channel, name = ARGV[1], ARGV[2], ARGV[3]

if redis.call('GET', lock) ~= owner then
  return 0
end
redis.call('DEL', lock)
redis.call('PUBLISH', channel, name)
return 1
