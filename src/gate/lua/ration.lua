#!lua
-- Counts a write for each name, in keys that belong to no sale. Returns a "1" for each that is allowed, or else a "0".

local names, rate, given_time = cjson.decode(ARGV[1]), tonumber(ARGV[2]), ARGV[3]

local allows, save = ration(names, rate, time_or(given_time))
local verdicts = {}
for i = 1, #names do verdicts[i] = allows(i) and '1' or '0' end
save()
redis.call('PEXPIRE', META, 3000)
return table.concat(verdicts)
