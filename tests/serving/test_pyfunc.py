import mlflow.pyfunc

import dialoop
from dialoop.core.settings.project import open_project
from dialoop.stores.registry import Registry


def test_mlflow_loads_a_version_without_pickle_and_it_replies_as_the_bot_does(root, monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_PICKLE_DESERIALIZATION", "false")
    registry, messages = Registry(open_project(root)), [{"text": "hello"}, {"text": "and now?"}]
    with registry.files(registry.version("1"), "model") as folder:
        replies = mlflow.pyfunc.load_model(str(folder)).predict(messages)
    conversation = dialoop.load(root).conversation()
    assert [reply["text"] for reply in replies] == [conversation.send(**message).text for message in messages]
