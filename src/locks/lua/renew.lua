-- Starts the owner's lease again, and makes sure that this server's next token is above the owner's.
-- Returns 1, or 0 if the lock is not the owner's.
local lock, fence = KEYS[1], KEYS[2]
local owner, leaseMs, token = ARGV[1], ARGV[2], ARGV[3]

if redis.call('GET', lock) ~= owner then
  return 0
end
redis.call('PEXPIRE', lock, leaseMs)
if tonumber(redis.call('GET', fence) or 0) < tonumber(token) then
  redis.call('SET', fence, token)
end
return 1
