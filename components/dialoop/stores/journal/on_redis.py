"""The journal on Redis: a hash for each conversation, and a sorted set of their ids by starting time.

A hash's fields are `opening`, `count`, `outcome`, `outcome_at`, and `tN` (the turn) and `sN` (its state) for each N.
"""

import logging
import secrets
import time
from collections.abc import Iterator, Sequence
from typing import Any, cast

import redis

from dialoop.stores.journal.connections import reachable
from dialoop.stores.journal.entries import FORMAT, Entry, Head, Stored, check_format, decode_head, encode

_HEADS = """
local heads = {}
for i, key in ipairs(KEYS) do
    local found = redis.call('HMGET', key, 'opening', 'count')
    heads[i] = {}
    if found[1] then
        heads[i] = {found[1], redis.call('HGET', key, 't' .. math.min(tonumber(ARGV[i]), found[2] - 1))}
    end
end
return heads
"""
_COMMIT = """
local inserted = {}
for i = 1, #KEYS - 1 do
    local key, at = KEYS[i + 1], 4 * i - 3
    local number, turn, state, opening = ARGV[at], ARGV[at + 1], ARGV[at + 2], ARGV[at + 3]
    inserted[i] = 0
    if (redis.call('HGET', key, 'count') or '0') == number then
        if number == '0' then
            local started_at, id, record = string.match(opening, '^(%d+)\\n([^\\n]*)\\n(.*)$')
            redis.call('ZADD', KEYS[1], started_at, id)
            redis.call('HSET', key, 'opening', record)
        end
        redis.call('HSET', key, 'count', number + 1, 't' .. number, turn, 's' .. number, state)
        inserted[i] = 1
    end
end
return inserted
"""
_OUTCOME = """
local found = redis.call('HMGET', KEYS[1], 'count', 'outcome')
if not found[1] then return 0 end
if found[2] ~= ARGV[1] then redis.call('HSET', KEYS[1], 'outcome', ARGV[1], 'outcome_at', ARGV[2]) end
return 1
"""
_READ = """
local rows = {}
for i, key in ipairs(KEYS) do
    local row = redis.call('HMGET', key, 'count', 'opening', 'outcome', 'outcome_at')
    for number = 0, (row[1] or 0) - 1 do row[number + 5] = redis.call('HGET', key, 't' .. number) end
    rows[i] = row
end
return rows
"""
_PAGE = 200  # conversations; Redis answers nobody else while a script runs
log = logging.getLogger(__name__)


class RedisJournal:
    def __init__(self, client: redis.Redis, name: str) -> None:
        self._client, self._prefix = client, f"dialoop:{name}:"
        self._index = self._prefix + "conversations"
        self._heads, self._commit, self._outcome, self._read = map(
            client.register_script, (_HEADS, _COMMIT, _OUTCOME, _READ)
        )
        check_format(int(self._settle("format", str(FORMAT))), "Redis")

    def heads(self, keys: Sequence[tuple[str, int]]) -> list[Head | None]:
        with reachable():
            rows = self._heads([self._key(each) for each, _ in keys], [number for _, number in keys])
        return [decode_head(*row) if row else None for row in rows]

    def commit(self, entries: Sequence[Entry]) -> list[bool]:
        arguments: list[int | bytes] = []
        for conversation_id, turn, opening, state in entries:
            start = f"{opening.started_at}\n{conversation_id}\n".encode() + encode(opening) if opening else b""
            arguments += turn.number, encode(turn), state, start
        keys = [self._index, *(self._key(entry.conversation_id) for entry in entries)]
        with reachable():
            return [bool(inserted) for inserted in self._commit(keys, arguments)]

    def state(self, conversation_id: str, turn: int) -> bytes | None:
        with reachable():
            return cast(bytes | None, self._client.hget(self._key(conversation_id), f"s{turn}"))

    def set_outcome(self, conversation_id: str, value: float, at: int) -> bool:
        with reachable():
            return bool(self._outcome([self._key(conversation_id)], [repr(float(value)), at]))

    def scan(self, since: int = 0) -> Iterator[list[Stored]]:
        with reachable():
            pairs = self._client.zscan_iter(self._index, count=2000)
            ids = [each.decode() for each, at in sorted(set(pairs), key=lambda pair: pair[1]) if at >= since]
        for start in range(0, len(ids), _PAGE):
            some = ids[start : start + _PAGE]
            with reachable():
                rows = self._read([self._key(each) for each in some])
            yield [_stored(each, *row[1:]) for each, row in zip(some, rows, strict=True) if row[0]]

    def remove(self, conversation_ids: Sequence[str]) -> None:
        for start in range(0, len(conversation_ids), _PAGE):
            some = conversation_ids[start : start + _PAGE]
            with reachable(), self._client.pipeline() as together:
                together.delete(*map(self._key, some))
                together.zrem(self._index, *some)
                together.execute()
        with reachable():
            self._scrub()

    def secret(self) -> bytes:
        return self._settle("key", secrets.token_hex(32))

    def ping(self) -> None:
        with reachable():
            self._client.ping()

    def _scrub(self) -> None:
        """Have Redis rewrite its append-only file, which keeps every write until then."""
        try:
            if self._await_rewrite()["aof_enabled"]:  # one that is under way began before the removal
                self._client.bgrewriteaof()
                self._await_rewrite()
        except redis.ResponseError as error:  # hosted services keep these commands to themselves
            log.warning("Removed conversations stay in Redis's files until it next rewrites them: %s", error)

    def _await_rewrite(self) -> dict[str, Any]:
        while True:
            state = cast(dict[str, Any], self._client.info("persistence"))
            if not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"]):
                return state
            time.sleep(0.1)

    def _key(self, conversation_id: str) -> str:
        return f"{self._prefix}conversation:{conversation_id}"

    def _settle(self, name: str, proposal: str) -> bytes:
        """The value that the first replica proposed."""
        with reachable():
            self._client.set(self._prefix + name, proposal, nx=True)
            return cast(bytes, self._client.get(self._prefix + name))


def _stored(conversation_id: str, opening: bytes, outcome: Any, at: Any, *turns: bytes) -> Stored:
    return Stored(conversation_id, opening, list(turns), outcome and float(outcome), at and int(at))
