-- The local transaction of a half message. It leaves its outcome for the broker's check-back.
-- Returns 'queued', 'sold_out' or 'limit_reached'; or 'busy' if a check-back came first and rolled the message back.
local stock, buyers, outcomes = KEYS[1], KEYS[2], KEYS[3]
local buyer, orderId = ARGV[1], ARGV[2]

local outcome = redis.call('HGET', outcomes, orderId)
if outcome then
  return outcome
end
if tonumber(redis.call('GET', stock)) <= 0 then
  outcome = 'sold_out'
elseif redis.call('SADD', buyers, buyer) == 0 then
  outcome = 'limit_reached'
else
  redis.call('DECR', stock)
  outcome = 'queued'
end
redis.call('HSET', outcomes, orderId, outcome)
return outcome
