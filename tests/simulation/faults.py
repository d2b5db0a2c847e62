"""Failures at the edges of commits, wherever the product has them: in a command, a saga, a job or a consumer."""

import logging
from contextlib import contextmanager
from unittest.mock import patch

from django.db import OperationalError, connections

from apps.core.errors import BusinessError


class Crash(BaseException):
    """The process dies. Nothing that it tries afterwards reaches the database."""


class LostConnectionError(OperationalError):
    """The process lives on, and its handlers run."""


INJECTED = (Crash, LostConnectionError)


class Faults(logging.Handler):
    """Also keeps the errors that the product logs and does not raise."""

    def __init__(self):
        super().__init__(logging.WARNING)
        self.connection = connections["default"]
        self.unexpected, self.after_commit = [], None
        self._edges_left, self._kind, self._dead = 0, None, False

    @contextmanager
    def installed(self):
        commit, logger = self.connection.commit, logging.getLogger("apps")

        def commit_between_edges():
            try:
                self._edge()
            except INJECTED:
                self.connection.rollback()
                raise
            commit()
            self._committed()

        with (
            patch.object(self.connection, "commit", commit_between_edges),
            patch.multiple(logger, handlers=[self], propagate=False),
            self.connection.execute_wrapper(self._execute),
        ):
            yield

    @contextmanager
    def armed(self, kind, edge, on_failure):
        """Fail at this edge, counted from 1. Each commit has two: just before it, and just after."""
        self._kind, self._edges_left, self._on_failure = kind, edge, on_failure
        try:
            yield
        except INJECTED:
            pass
        finally:
            self._edges_left, self._dead = 0, False

    def emit(self, record):
        error = record.exc_info and record.exc_info[1]
        if error and not isinstance(error, (*INJECTED, BusinessError)):
            self.unexpected.append(error)

    def _execute(self, execute, sql, *arguments):
        if self._dead:
            raise Crash
        if self.connection.in_atomic_block or not sql.startswith(("INSERT", "UPDATE", "DELETE")):
            return execute(sql, *arguments)
        # Outside a transaction a write commits by itself. Its caller has yet to read the result, so only one edge.
        self._edge()
        return execute(sql, *arguments)

    def _committed(self):
        if self.after_commit:
            self.after_commit()
        self._edge()

    def _edge(self):
        self._edges_left -= 1
        if self._edges_left == 0:
            self._dead = self._kind is Crash
            self._on_failure()
            raise self._kind(2013, "injected")
