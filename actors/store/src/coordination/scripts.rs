//! What Redis does for us in one step.

use std::sync::LazyLock;

use redis::Script;

pub(super) static ACQUIRE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local holder = redis.call('GET', KEYS[1])
         local url = holder and holder ~= KEYS[2] and redis.call('GET', holder)
         if url then return url end
         redis.call('SET', KEYS[1], KEYS[2], 'PX', ARGV[1])
         redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[3])
         return false",
    )
});

pub(super) static HOLDER: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local holder = redis.call('GET', KEYS[1])
         local url = holder and redis.call('GET', holder)
         return url and {holder, url}",
    )
});

pub(super) static RELEASE: LazyLock<Script> = LazyLock::new(|| {
    Script::new("if redis.call('GET', KEYS[1]) == KEYS[2] then redis.call('DEL', KEYS[1]) end")
});

pub(super) static TAKE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local count = redis.call('INCR', KEYS[1])
         if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
         return count > tonumber(ARGV[1]) and math.max(redis.call('PTTL', KEYS[1]), 1)",
    )
});

pub(super) static LEASE_STREAM: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local time = redis.call('TIME')
         local now = time[1] * 1000 + math.floor(time[2] / 1000)
         redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
         if not redis.call('ZSCORE', KEYS[1], ARGV[1]) and redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then
             return 0
         end
         redis.call('ZADD', KEYS[1], now + ARGV[3], ARGV[1])
         redis.call('PEXPIRE', KEYS[1], ARGV[3])
         return 1",
    )
});
