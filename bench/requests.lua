-- Sends prepared requests in turn. Arguments: a file with one on each line and tabs for line breaks, and "once" or "again".
local common, ffi = require('common'), require('ffi')
ffi.cdef('int getpid(); int kill(int, int);')
local SIGINT = 2
local requests, at, is_once = {}, 0, false

function init(args)
  for line in io.lines(args[1]) do
    requests[#requests + 1] = line:gsub('\t', '\r\n')
    common.check_hashing(#requests)
  end
  is_once = args[2] == 'once'
end

function request()
  if is_once and at == #requests then
    -- This ends wrk's clock too.
    wrk.thread:stop()
    ffi.C.kill(ffi.C.getpid(), SIGINT)
    return requests[at]
  end
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  common.report(summary, latency)
end
