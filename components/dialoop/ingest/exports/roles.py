"""Who is who: an export's speakers as customers, agents and the people who take over from them."""

from collections.abc import Iterable

from dialoop.core.settings.logs import MappingSettings
from dialoop.ingest.exports.headers import plain

IGNORED = "ignored"
KEYS = {"user": "customers", "agent": "agents", "human": "humans", IGNORED: "ignored"}  # in the mapping


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_CUSTOMERS = _names(
    """customer cust user usr visitor client guest buyer shopper lead prospect caller contact consumer enduser member
    patient requester persuadee inbound incoming in received kunde cliente usuario 客户 用户 顾客 访客"""
)
_BOTS = _names("bot chatbot assistant gpt chatgpt ai aiagent model virtualagent virtualassistant automation 机器人")
_AGENTS = _names(
    """agent support supportagent rep representative salesrep sales seller advisor adviser consultant business company
    admin persuader outbound outgoing out sent agente berater 客服 坐席"""
)
_PEOPLE = _names("human humanagent liveagent operator staff teammate employee supervisor mitarbeiter 人工 人工客服")
_ASIDES = _names("system sys developer tool function functioncall observation event action note internal 系统")
_TRUE, _FALSE = _names("true yes y t 1"), _names("false no n f 0")
_TRUE_IS_CUSTOMER = _names("inbound isinbound iscustomer fromcustomer isuser")
_TRUE_IS_AGENT = _names("isagent isbot fromme outbound")


def spelling(speaker: str) -> str:
    return plain(speaker) or speaker


def cast_roles(speakers: Iterable[str], column: str, mapping: MappingSettings) -> dict[str, str | None]:
    """For each speaker: user, agent, human, IGNORED, or None where neither the mapping nor the name tells."""
    present = {speaker: spelling(speaker) for speaker in speakers}
    stated = {spelling(name): role for role, key in KEYS.items() for name in getattr(mapping, key)}
    names = set(present.values())
    roles = {name: stated.get(name) for name in names}

    def give(role: str, ordinary: frozenset[str]) -> None:
        roles.update({name: role for name in names & ordinary if roles[name] is None})

    if plain(column) in _TRUE_IS_CUSTOMER | _TRUE_IS_AGENT:
        customers, agents = (_TRUE, _FALSE) if plain(column) in _TRUE_IS_CUSTOMER else (_FALSE, _TRUE)
        give("user", customers)
        give("agent", agents)
    give("user", _CUSTOMERS)
    if "user" not in roles.values() and stated.get("*") != "user":
        give("user", _names("human"))  # as in ShareGPT
    give("agent", _BOTS)
    give("human" if names & _BOTS and "agent" in roles.values() else "agent", _AGENTS)
    give("human" if "agent" in roles.values() else "agent", _PEOPLE)
    if "agent" not in roles.values() and all(roles[name] or name in _ASIDES for name in names):
        give("agent", _names("system sys"))  # as in research corpora
    give(IGNORED, _ASIDES)
    return {speaker: roles[name] or stated.get("*") for speaker, name in present.items()}
