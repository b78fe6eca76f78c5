#!lua flags=allow-oom
-- Returns some buyers' pending claims, each as { price, claim }.

local buyers, found = cjson.decode(ARGV[1]), {}

if redis.call('EXISTS', PENDING) == 0 then return found end
for i, record in ipairs(call_with('HMGET', UNITS, buyers)) do
  local _, own = read_record(record)
  for _, lot in ipairs(own) do
    local claim, stop = find_claim(lot, buyers[i] .. ' ')
    while claim do
      found[#found + 1] = { lot.price, claim }
      claim, stop = find_claim(lot, buyers[i] .. ' ', stop)
    end
  end
end
return found
