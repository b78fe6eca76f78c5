#!lua flags=allow-oom
-- Returns { seq, tag, status, free, pending claims, buyers, queue entries }.
-- It writes nothing, but is not flagged no-writes: a demoted primary must refuse it, so that the client moves on.

return describe(load_shard())
