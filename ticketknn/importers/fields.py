"""Which column holds which field: one table of names, for every tracker and language."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from ticketknn.errors import InputError
from ticketknn.importers.export import NoTicketsError, quoted

Columns = dict[str, tuple[str, ...]]
"""Field to the columns that may hold it, the preferred one first."""

# Earlier names win. Case, accents, spaces and punctuation do not count, and a dot reaches into
# a JSON object. Three fields are not a ticket's own: every `details` column is added to the body,
# `outcome` (Fixed, Duplicate) refines the state, and `api_url` shows where the tracker lives.
NAMES = {
    "id": """issue key, work item key, key, identifier, short id, incident number, number, iid,
        ticket id, ticket number, ticket no, ticket key, incident id, incident no, bug id, id,
        case number, case id, issue id, issue number, issue no, defect id, alert id, tiny id,
        reference, ref, no, nr, #, 问题关键字, 事务关键字, 事务密钥, 工作项关键字, 关键字, bug编号,
        缺陷id, 缺陷编号, 工单号, 工单编号, 工单id, 故障编号, 故障单号, 故障id, 事件编号, 问题编号,
        单号, 编号, 編號, 问题id, 序号, 課題キー, 이슈 키, clé de ticket, clé du ticket,
        clé de la demande, clé, numéro, clave de incidencia, clave de la incidencia, clave,
        chave do item, chave da item, chave do problema, chave, vorgangsschlüssel, schlüssel,
        nummer, ticketnummer, chiave ticket, ключ проблемы, ключ задачи, ключ""",
    "title": """title, summary, short description, short desc, subject, headline, incident name,
        alert name, problem, issue, incident, name, 标题, 概要, 故障名称, 事件名称, 告警名称, 主题,
        摘要, 概述, 简短描述, 问题, 故障, 標題, 要約, 件名, タイトル, 요약, 제목, résumé, titre,
        objet, sujet, resumen, título, asunto, resumo, assunto, zusammenfassung, titel, betreff,
        kurzbeschreibung, riepilogo, titolo, samenvatting, тема, резюме, заголовок""",
    "body": """body, description, long description, details, detail, content, text, what happened,
        描述, 详细描述, 详细说明, 详情, 内容, 説明, 설명, descripción, descrição, beschreibung,
        descrizione, beschrijving, описание""",
    "details": """symptom, symptoms, steps, steps to reproduce, repro steps, actual result, error,
        errors, error message, error msg, error text, error line, error log, message, exception,
        custom details, stack trace, traceback, log, logs, root cause, root cause analysis, cause,
        现象, 重现步骤, 复现步骤, 实际结果, 错误, 错误信息, 报错, 报错信息, 错误日志, 异常信息,
        日志, 堆栈, 原因, 根因, 根本原因, 原因分析, 根因分析, fehlermeldung, ursache,
        message d'erreur, mensaje de error, mensagem de erro, causa""",
    "service": """service, service name, affected service, impacted service, impacted services,
        cmdb ci, configuration item, business service, component, components, component/s, module,
        application, app, system, affected system, services, affected services, subsystem, 服务,
        服务名, 服务名称, 所属服务, 影响服务, 模块, 所属模块, 功能模块, 系统名称, 组件, 应用, 系统,
        所属系统, 配置项, コンポーネント, 컴포넌트, composant, composants, servicio, serviço,
        componente, componentes, komponente, komponenten, komponente(n), dienst, componenti,
        компоненты, сервис""",
    "status": """status code, http status, http status code, http code, response code, error code,
        exit code, code, 状态码, http状态码, 错误码, 错误代码, 返回码, fehlercode, code d'erreur""",
    "created": """created, created at, created on, created date, creation date, creation time,
        date created, create date, create time, created time, opened at, opened, opened date,
        opened on, date opened, open date, sys created on, creation ts, first seen, requested,
        created - date, created - timestamp, date/time opened, reported, reported at, reported on,
        reported date, date reported, submitted, date submitted, started at, start time,
        occurred at, detected at, incident date, date, date time, timestamp, time, when, 创建时间,
        创建日期, 已创建, 创建, 发生时间, 故障时间, 发现时间, 提交时间, 开始时间, 日期, 时间,
        建立時間, 作成日, 생성일, création, créé, créée, date de création, creada, creado,
        fecha de creación, fecha, criado, criada, data de criação, erstellt, erstellt am, datum,
        creato, creati, aangemaakt, создано, дата создания""",
    "updated": """updated, updated at, updated on, updated date, update time, updated time,
        date updated, last updated, last updated at, last update, last update time, sys updated on,
        modified, modified at, modified on, modified date, date modified, last modified,
        last modified date, changed, changed date, last changed, last change time, delta ts,
        last edited date, last edited, last edited time, latest update, updated - timestamp,
        updated - date, 更新时间, 更新日期, 已更新, 更新, 修改时间, 修改日期, 最后修改时间,
        最后修改日期, 最后更新时间, 更新時間, 更新日, 업데이트됨, 변경일, mise à jour, mis à jour,
        actualizada, actualizado, atualizado, aktualisiert, geändert am, aggiornato, bijgewerkt,
        обновлено, дата обновления""",
    "resolution": """resolution notes, resolution note, close notes, closure notes, closing notes,
        fix notes, resolution details, resolution summary, resolution description,
        resolution message, resolve reason text, fix, the fix, fix applied, how it was fixed,
        how fixed, how we fixed it, what fixed it, what we did, solution, remediation, remedy,
        corrective action, action taken, actions taken, resolution, mitigation, mitigation message,
        workaround, 解决方案, 解决办法, 解决方法, 处理方法, 处理方案, 处理方式, 处理措施, 修复方案,
        修复方法, 解决措施, 处理结果, 解决说明, 解决过程, 处理过程, 恢复措施, 解決方案, 対応内容,
        解決策, solución, resolución, solução, resolução, lösung, soluzione, risoluzione, oplossing,
        решение""",
    "outcome": """state reason, close code, resolution code, resolved reason, 解决结果, 解決状況,
        해결책""",
    "state": """state, status, current status, 状态, 处理状态, 当前状态, 狀態, ステータス, 상태,
        état, statut, estado, situação, zustand, stato, статус""",
    "url": """html url, web url, permalink, links.web, url, link, shortlink, 链接, lien, enlace""",
    "api_url": "self, repository url",
    "team": """team, teams, team name, assignment group, assigned group, assigned team, owner team,
        owning team, support group, resolver group, squad,
        团队, 负责团队, 所属团队, 责任团队, 处理团队, 处理组, 分配组, équipe, equipo, equipe""",
    "duplicate_of": """duplicate of, dupe of, dup id, duplicate bug, duplicate id, duplicates,
        outward issue link (duplicate), outward work item link (duplicate), issuelinks,
        重复id, 重复bug, 重复于, 向外链接 (duplicate), lien de ticket sortant (duplicate)""",
    "comments": """comments, comment, comment.comments, comments and work notes, work notes,
        additional comments, notes, note, last notes, journals, incident updates, remarks, 评论,
        备注, 注释, 处理记录, コメント, 댓글, commentaire, commentaires, comentario, comentarios,
        comentar, kommentar, kommentare, commento, комментарий""",
}
MAPPABLE_FIELDS = (
    *("id", "title", "body", "details", "service", "status", "created", "resolution", "state"),
    *("outcome", "kind", "url", "team", "duplicate_of", "source", "comments", "summary"),
    "updated",
)
SUBJECTS = """ticket, issue, incident, bug, case, problem, alert, task, 工单, 问题, 故障, 事件,
    缺陷, 告警"""
"""Any name but an id's may have one of these before it, as in "Case status" and 故障描述."""
ID_OR_TITLE = "ticket, issue, incident, bug, case, problem, task, 工单"
"""Columns that hold the id in one team's spreadsheet and the title in another's."""
TEXT_FIELDS = frozenset({"title", "body", "details"})
JOINED_FIELDS = frozenset({"details", "comments"})
"""These take every matching column. The other fields take the first that is not empty."""
MOST_LISTED = 20

# Custom field (Root cause) -> Root cause
CUSTOM_FIELD = re.compile(
    r"(?:custom field|自定义字段|champs? personnalises?|campo personalizado"
    r"|benutzerdefinierte[sn]? felde?r?) ?\((.*)\)"
)
# fields.summary -> summary, attributes.title -> title, inc_number -> number, u_cause -> cause
COLUMN_PREFIX = re.compile(r"^(?:fields\.|attributes\.|inc_|u_)")
# Comment.1 -> Comment, Created (UTC) -> Created, service.name -> service
COLUMN_SUFFIX = re.compile(r"(?:\.\d{1,3}|\(utc\)|\.name|\.display_value)$")
# The space and the dot in "Ticket No.", but not the dot inside "links.web"
NOT_PART_OF_NAME = re.compile(r"[^\w.]|_|\.(?!\w)")


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Return the name without case, accents, spaces and punctuation."""
    plain = unicodedata.normalize("NFKD", name[:200]).casefold().strip()
    plain = "".join(char for char in plain if not unicodedata.combining(char))
    if custom := CUSTOM_FIELD.fullmatch(plain):
        plain = custom[1]
    plain = COLUMN_SUFFIX.sub("", COLUMN_PREFIX.sub("", plain))
    return NOT_PART_OF_NAME.sub("", plain) or plain


@lru_cache(maxsize=256)
def names(listed: str) -> tuple[str, ...]:
    """Split a list that is written with commas, and fold each of its names."""
    return tuple(folded(name.strip()) for name in listed.split(",") if name.strip())


@lru_cache(maxsize=4096)
def meaning(column: str) -> str:
    """Return the name in `NAMES` that a column goes by, or else the column's own folded name."""
    name = folded(column)
    fields = _fields_by_name()
    rests = (name.removeprefix(subject) for subject in names(SUBJECTS))
    known = (rest for rest in rests if fields.get(rest, "id") != "id")
    return name if name in fields else next(known, name)


@cache
def _fields_by_name() -> dict[str, str]:
    return {name: field for field, listed in NAMES.items() for name in names(listed)}


def match_columns(
    columns: Iterable[str], mapping: Mapping[str, str], preferred: Mapping[str, str]
) -> Columns:
    """Give each column to one field: by the user's mapping, the tracker's names, or `NAMES`."""
    columns = list(columns)
    matched: Columns = {
        field: tuple(column for column in columns if folded(column) == folded(wanted))
        for field, wanted in mapping.items()
    }
    taken = {column for found in matched.values() for column in found}
    free: dict[str, list[str]] = {}
    for column in sorted(columns, key=lambda c: meaning(c) != folded(c)):  # plain names first
        if column not in taken:
            free.setdefault(meaning(column), []).append(column)
    for field, listed in (*preferred.items(), *NAMES.items()):
        if field not in mapping:
            found = [column for name in names(listed) for column in free.pop(name, ())]
            # An object that has a name is read whole, so its `.name` would come twice.
            found = [c for c in found if not (c.endswith(".name") and c[:-5] in found)]
            matched[field] = (*matched.get(field, ()), *found)
    return {field: found for field, found in matched.items() if found}


def check_mapping(mapping: Mapping[str, str], columns: Iterable[str]) -> None:
    present = {folded(column): column for column in columns}
    for field, column in mapping.items():
        if field not in MAPPABLE_FIELDS:
            known = ", ".join(MAPPABLE_FIELDS)
            raise InputError(f"--map: there is no field {quoted(field)}; the fields are {known}")
        if column and folded(column) not in present:
            raise InputError(
                f"--map {field}: there is no column {quoted(column)}; "
                f"the columns are {_listed(present.values())}"
            )


def no_text_error(columns: Iterable[str]) -> NoTicketsError:
    return NoTicketsError(
        f"found no titles or descriptions in the columns {_listed(columns)}; "
        "if one has them, name it with --map title=COLUMN"
    )


def _listed(columns: Iterable[str]) -> str:
    shown = list(columns)
    return ", ".join(map(quoted, shown[:MOST_LISTED])) + (", …" if len(shown) > MOST_LISTED else "")
