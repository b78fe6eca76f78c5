-- Sends one prepared request for each line of a file of tokens, in turn. Arguments: the file, and "keyed" or "plain".
local requests, at = {}, 0

function init(args)
  for token in io.lines(args[1]) do
    local headers = { Authorization = 'Bearer ' .. token, ['Content-Length'] = '0' }
    if args[2] == 'keyed' then headers['Idempotency-Key'] = 'click-' .. #requests end
    requests[#requests + 1] = wrk.format('POST', nil, headers)
    -- LuaJIT hashes a long string by bytes that each process picks at random. Where those are alike in all requests,
    -- this would take minutes, so the caller is asked for another process. The clock of the load has not started yet.
    if #requests % 1000 == 0 and os.clock() > 0.2 + #requests * 2e-5 then os.exit(75) end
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
