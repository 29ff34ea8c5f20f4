"""Answer alerts in chat, in the background, once for each time that they fire."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from queue import Full, Queue
from threading import Thread

from ticketknn.history import History
from ticketknn.server.chat import Chat
from ticketknn.server.journal import log, surviving
from ticketknn.server.message import chat_message
from ticketknn.text.alerts import Alert
from ticketknn.text.masks import mask
from ticketknn.triage.phrases import counted

MOST_WAITING = 100
"""This many notifications may wait while the chat is slow or down."""
MOST_REMEMBERED = 100_000
"""This many alerts are remembered as answered. The one that has been quiet longest goes first."""
MOST_IN_A_MESSAGE = 5


class Responder:
    """One thread takes the notifications in turn, so two copies of one get a single answer."""

    def __init__(self, history: History, chat: Chat) -> None:
        self._history, self._chat = history, chat
        self._waiting: Queue[Sequence[Alert] | None] = Queue(MOST_WAITING)
        self._answered: dict[int, int] = {}
        """The hash of the time at which each answered alert began to fire, by its identity."""
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def accept(self, alerts: Sequence[Alert]) -> bool:
        """Queue the alerts of one notification, and say whether there was room."""
        try:
            self._waiting.put_nowait(alerts)
        except Full:
            return False
        return True

    def close(self, patience: float) -> None:
        """Answer what is waiting, for at most `patience` seconds."""
        with suppress(Full):
            self._waiting.put_nowait(None)
        self._thread.join(patience)
        if self._thread.is_alive():
            log.warning("Stopping before every alert was answered.")

    def _work(self) -> None:
        for alerts in iter(self._waiting.get, None):
            with surviving("answer an alert"):
                self._answer(alerts)

    def _answer(self, alerts: Sequence[Alert]) -> None:
        """Post one message. If that fails, the sender's next reminder gets the answer."""
        for alert in alerts:
            if not alert.firing:
                self._answered.pop(_identity(alert), None)
        firing = [alert for alert in alerts if alert.firing]
        if fresh := self._unanswered(firing):
            shown = fresh[:MOST_IN_A_MESSAGE]
            answers = [self._history.triage(alert.text, alert.service) for alert in shown]
            self._chat.post(chat_message(answers, left_out=len(fresh) - len(shown)))
            log.info("Answered %s in chat.", counted(len(shown), "alert"))
        self._remember(firing)

    def _unanswered(self, firing: list[Alert]) -> list[Alert]:
        """Return one alert for each problem. One more replica of an answered alert is no news."""
        answered = {
            _problem(alert)
            for alert in firing
            if self._answered.get(_identity(alert)) == hash(alert.stamp)
        }
        problems = {_problem(alert): alert for alert in firing}
        return [alert for problem, alert in problems.items() if problem not in answered]

    def _remember(self, firing: list[Alert]) -> None:
        for alert in firing:
            self._answered.pop(_identity(alert), None)  # moves it to the end, as the newest
            self._answered[_identity(alert)] = hash(alert.stamp)
        for oldest in list(islice(self._answered, max(len(self._answered) - MOST_REMEMBERED, 0))):
            del self._answered[oldest]


def _identity(alert: Alert) -> int:
    """An alert is known by its labels. Its summary may quote a value that keeps changing."""
    return hash(frozenset(alert.labels.items()))


def _problem(alert: Alert) -> tuple[str, str | None]:
    return mask(alert.text), alert.service
