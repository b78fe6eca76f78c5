#!lua flags=allow-oom
-- Hands a writer the oldest claims that nobody is working on: first those whose writer went quiet, then new ones.
-- Returns { entry ids, claims }.

local enough, reclaim_ms = tonumber(ARGV[1]), ARGV[2]

local ids, texts, count = {}, {}, 0
if load_shard().status ~= 'open' then return { ids, '' } end

local function add(entry)
  ids[#ids + 1] = entry[1]
  texts[#ids] = entry[2][4]
  count = count + entry[2][2]
end

-- An entry's size is known only once it has been read, so they are read one at a time. All writers share one
-- consumer name, which leaves nothing to clean up when a process is gone.
local cursor = '0-0'
repeat
  local reply = redis.call('XAUTOCLAIM', QUEUE, GROUP, 'writer', reclaim_ms, cursor, 'COUNT', 1)
  cursor = reply[1]
  if reply[2][1] then add(reply[2][1]) end
until cursor == '0-0' or count >= enough

while count < enough do
  local reply = redis.call('XREADGROUP', 'GROUP', GROUP, 'writer', 'COUNT', 1, 'STREAMS', QUEUE, '>')
  if not reply then break end
  add(reply[1][2][1])
end

return { ids, table.concat(texts, '\n') }
