"""As much of ODBC as it takes to list tables and read them."""

from ctypes import CDLL, byref, c_long, c_short, c_ulong, c_void_p, create_string_buffer

MANAGER = CDLL("libodbc.so.2")
ENVIRONMENT, CONNECTION, STATEMENT = 1, 2, 3
TERMINATED, NO_DATA, AS_TEXT = -3, 100, 1


class Handle:
    def __init__(self, kind, parent=None):
        self.kind, self.pointer = kind, c_void_p()
        MANAGER.SQLAllocHandle(kind, parent and parent.pointer, byref(self.pointer))

    def call(self, function, *arguments):
        status = c_short(getattr(MANAGER, function)(self.pointer, *arguments)).value
        if status < 0:
            message = create_string_buffer(1000)
            MANAGER.SQLGetDiagRec(self.kind, self.pointer, 1, None, None, message, 1000, None)
            raise AssertionError(f"{function}: {message.value.decode()}")
        return status


def text(value):
    return (value.encode(), TERMINATED) if value else (None, 0)


def connect(settings):
    environment = Handle(ENVIRONMENT)
    environment.call("SQLSetEnvAttr", 200, c_void_p(3), 0)  # version 3
    connection = Handle(CONNECTION, environment)
    connection.call("SQLDriverConnect", None, *text(settings), None, 0, None, 0)
    return connection


def column(statement, number):
    name, kind, size, scale = create_string_buffer(100), c_short(), c_ulong(), c_short()
    outputs = byref(kind), byref(size), byref(scale), None
    statement.call("SQLDescribeCol", number, name, 100, None, *outputs)
    return name.value.decode(), kind.value, size.value, scale.value


def cell(statement, number):
    value, length = create_string_buffer(1000), c_long()
    statement.call("SQLGetData", number, AS_TEXT, value, c_long(1000), byref(length))
    return None if length.value < 0 else value.value.decode()


def ask(connection, function, *texts):
    """The result's columns, and its rows as maps."""
    statement, count = Handle(STATEMENT, connection), c_short()
    statement.call(function, *(part for value in texts for part in text(value)))
    statement.call("SQLNumResultCols", byref(count))
    columns = [column(statement, number + 1) for number in range(count.value)]
    rows = []
    while statement.call("SQLFetch") != NO_DATA:
        rows.append({about[0]: cell(statement, i + 1) for i, about in enumerate(columns)})
    MANAGER.SQLFreeHandle(STATEMENT, statement.pointer)
    return columns, rows
