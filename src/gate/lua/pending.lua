#!lua flags=allow-oom
-- Returns a buyer's pending claims, each as { price, claim }.

local buyer, found = ARGV[1], {}

local _, own = read_record(redis.call('HGET', UNITS, buyer))
for _, lot in ipairs(own) do
  local claim, stop = find_claim(lot, buyer .. ' ')
  while claim do
    found[#found + 1] = { lot.price, claim }
    claim, stop = find_claim(lot, buyer .. ' ', stop)
  end
end
return found
