-- Checks stock and buyer, takes a unit and queues the order, in one step.
-- Returns 'queued', 'sold_out' or 'limit_reached'.
local stock, buyers, stream = KEYS[1], KEYS[2], KEYS[3]
local buyer, order = ARGV[1], ARGV[2]

if tonumber(redis.call('GET', stock)) <= 0 then
  return 'sold_out'
end
if redis.call('SADD', buyers, buyer) == 0 then
  return 'limit_reached'
end
redis.call('DECR', stock)
redis.call('XADD', stream, '*', 'order', order)
return 'queued'
