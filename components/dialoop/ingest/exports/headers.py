"""The ordinary names of an export's columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# For each key of the mapping, the likeliest first.
_NAMES = {
    "conversation": """conversation_id conversation conv_id convo_id chat_id dialogue_id dialog_id session_id thread_id
        ticket_id transcript_id interaction_id case_id conversation_key conv convo chat dialogue dialog session thread
        ticket cid room_id channel_id unterhaltung gespräch conversación 会话id 对话id 会话""",
    "speaker": """role speaker sender_type author_type sender_role author_role speaker_role user_type actor_type
        participant_type from_type inbound is_inbound is_customer from_customer is_user is_agent is_bot from_me outbound
        direction sender from author who sent_by party side actor participant sender_name author_name speaker_name
        rolle absender rol remitente 角色 发送者 发送方 说话人""",
    "text": """text message content utterance body message_text message_body message_content msg msg_text chat_text
        text_content comment line value nachricht mensaje texto texte 内容 消息 消息内容 文本""",
    "time": """timestamp sent_at created_at time datetime date_time ts sent message_time sent_time time_sent send_time
        created event_time created_time timestamp_utc time_utc when date date_sent sent_date zeit zeitstempel datum
        fecha 时间 发送时间""",
    "order": """turn turn_id turn_index turn_idx turn_number turn_no message_index message_number message_no msg_index
        msg_no sequence seq seq_no sequence_number position step""",
    "message": "message_id msg_id tweet_id event_id utterance_id comment_id 消息id",
    "reply_to": "in_response_to_tweet_id in_reply_to in_reply_to_id in_response_to reply_to reply_to_id parent_id",
    "user": "user_id customer_id visitor_id client_id contact_id end_user_id lead_id uid 用户id 客户id",
    "segment": "segment customer_segment service category channel",
    "outcome": """outcome converted conversion is_converted success successful reward label won purchased sale sold
        lead_captured is_lead lead booked resolved result donation donated revenue order_value deal_value sale_amount
        amount signed_up subscribed ergebnis resultado 转化 是否转化 结果""",
    "outcome_time": """outcome_at outcome_time outcome_date converted_at conversion_time conversion_date
        conversion_timestamp converted_time purchased_at booked_at won_at""",
}
REQUIRED = ("conversation", "speaker", "text")


def plain(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


ORDINARY = {key: [plain(name) for name in names.split()] for key, names in _NAMES.items()}
KNOWN = frozenset(name for names in ORDINARY.values() for name in names) | {"id"}


def find(columns: Iterable[str], names: Sequence[str]) -> str | None:
    """The column with the first of these names. A JSON field such as `metadata.outcome` goes by its last part too."""
    found: dict[str, str] = {}
    for column in sorted(columns, key=lambda column: column.count(".")):
        for spelling in (column, column.rpartition(".")[2], re.sub(r"\(.*", "", column)):
            found.setdefault(plain(spelling), column)
    return next((found[name] for name in map(plain, names) if name in found), None)
