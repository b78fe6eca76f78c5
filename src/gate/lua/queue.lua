-- Handing lots to a writer. An entry's size is known only once it has been read, so they are read one at a time.
-- All writers share one consumer name, which leaves nothing to clean up when a process is gone.

local taken, taken_claims = {}, 0 -- each { entry id, price, claims }

local function add_taken(entry)
  taken[#taken + 1] = { entry[1], entry[2][4], entry[2][6] }
  taken_claims = taken_claims + entry[2][2]
end

-- Takes lots that no writer has had yet. True if none is left.
local function take_new(enough)
  while taken_claims < enough do
    local reply = redis.call('XREADGROUP', 'GROUP', GROUP, 'writer', 'COUNT', '1', 'STREAMS', QUEUE, '>')
    if not reply then return true end
    add_taken(reply[1][2][1])
  end
  return false
end
