-- Sends one prepared request for each line of a file of tokens, in turn. Arguments: the file, and "keyed" or "plain".
local requests, at = {}, 0

function init(args)
  for token in io.lines(args[1]) do
    local headers = { Authorization = 'Bearer ' .. token, ['Content-Length'] = '0' }
    if args[2] == 'keyed' then headers['Idempotency-Key'] = 'click-' .. #requests end
    requests[#requests + 1] = wrk.format('POST', nil, headers)
  end
end

function request()
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"answers":%d,"refusals":%d,"lost":%d,"seconds":%f,"p99Ms":%f}\n',
    summary.requests, errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6, latency:percentile(99) / 1000))
end
