-- Sends one prepared request for each line of a file of tokens, in turn. Arguments: the file, and "keyed" or "plain".
local common = require('common')
local requests, at = {}, 0

function init(args)
  for token in io.lines(args[1]) do
    local headers = { Authorization = 'Bearer ' .. token, ['Content-Length'] = '0' }
    if args[2] == 'keyed' then headers['Idempotency-Key'] = 'click-' .. #requests end
    requests[#requests + 1] = wrk.format('POST', nil, headers)
    common.check_hashing(#requests)
  end
end

function request()
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  common.report(summary, latency)
end
