#!lua flags=allow-oom
-- Hands a writer the oldest lots that nobody is working on: first those whose writer went quiet, then new ones.

local enough, reclaim_ms = tonumber(ARGV[1]), ARGV[2]

if load_shard().status ~= 'open' then return taken end

local cursor = '0-0'
repeat
  local reply = redis.call('XAUTOCLAIM', QUEUE, GROUP, 'writer', reclaim_ms, cursor, 'COUNT', '1')
  cursor = reply[1]
  if reply[2][1] then add_taken(reply[2][1]) end
until cursor == '0-0' or taken_claims >= enough

take_new(enough)
return taken
