"""The users and their tokens, for admins."""

from http import HTTPStatus

from zedbot_scrapy.operations.accounts import tokens, users
from zedbot_scrapy.server.answers import Page
from zedbot_scrapy.server.api.session import Login, Password
from zedbot_scrapy.server.parameters import Body, CurrentWorkspace, Number, Text
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.store.credentials import Credential
from zedbot_scrapy.store.users import User
from zedbot_scrapy.values.roles import Role

router = api_router("Users", read=Role.ADMIN, write=Role.ADMIN)


class NewUser(Login):
    role: Role


class NewRole(Body):
    role: Role


class NewPassword(Body):
    password: Password


@router.get("/users")
def list_users(workspace: CurrentWorkspace) -> Page[User]:
    return Page(users.list_users(workspace))


@router.post("/users", status_code=HTTPStatus.CREATED)
def add_user(workspace: CurrentWorkspace, asked: NewUser) -> User:
    return users.add_user(workspace, asked.name, asked.role, asked.password)


@router.put("/users/{name}/role")
def set_role(workspace: CurrentWorkspace, name: Text, asked: NewRole) -> User:
    return users.set_role(workspace, name, asked.role)


@router.put("/users/{name}/password")
def set_password(workspace: CurrentWorkspace, name: Text, asked: NewPassword) -> User:
    """The user's sessions end."""
    return users.set_password(workspace, name, asked.password)


@router.delete("/users/{name}", status_code=HTTPStatus.NO_CONTENT)
def remove_user(workspace: CurrentWorkspace, name: Text) -> None:
    users.remove_user(workspace, name)


@router.get("/users/{name}/tokens")
def list_tokens(workspace: CurrentWorkspace, name: Text) -> Page[Credential]:
    return Page(tokens.list_tokens(workspace, name))


@router.delete("/users/{name}/tokens/{token_id}", status_code=HTTPStatus.NO_CONTENT)
def revoke_token(workspace: CurrentWorkspace, name: Text, token_id: Number) -> None:
    tokens.revoke_token(workspace, name, token_id)
