"""A statement gives SQLAlchemy's own rows, and uses the skip table where that helps."""

import random
from unittest import mock, skipIf

from sqlalchemy import (
    and_,
    bindparam,
    delete,
    except_,
    exists,
    func,
    insert,
    intersect,
    lambda_stmt,
    literal_column,
    not_,
    or_,
    select,
    text,
    tuple_,
    union,
    update,
)
from sqlalchemy.orm import (
    aliased,
    contains_eager,
    joinedload,
    selectinload,
    subqueryload,
    with_loader_criteria,
)

from sqlite_bloom.sqlalchemy import json_contains

from .common import DATA, DOC, ROWS, Host, Log, Rows, at, request

REFUSED = Log.message.icontains("refused")
T7 = Log.trace == "t7"
TEXT_METHODS = ["contains", "icontains", "startswith", "istartswith", "endswith", "iendswith"]


def logs(*conditions):
    return select(Log).where(*conditions)


class Searches(Rows):
    def test_keys_of_each_type_prune(self):
        self.assert_prunes(select(Log).filter_by(trace="t8"))
        self.assert_prunes(logs(Log.trace.in_(["t8", "none", None])))
        self.assert_prunes(logs(Log.request == request(700)))
        self.assert_prunes(logs(Log.day == at(700).date()))
        self.assert_prunes(logs((Log.trace == "t8") | (Log.request == request(700))))
        self.assertEqual(len(self.same_rows(logs(Log.at == at(700)), uses=True)), 1)

    def test_a_text_prunes(self):
        self.assert_prunes(logs(Log.message.contains("ORDER 777 ")))
        self.assert_prunes(logs(Log.message.ilike("%order 777 %")))
        self.assert_prunes(logs(Log.message.like("% ord_r 777 %")))
        self.assert_prunes(logs(Log.message.contains(bindparam("text"))), text="order 777 ")
        self.assert_prunes(Log.__table__.select().where(Log.__table__.c.message.contains("r 777 ")))

    def test_awkward_texts_mean_what_they_mean_to_sqlalchemy(self):
        escapes = [{}, {"autoescape": True}, *({"escape": e} for e in "\\'%_R")]
        for search in DATA["searches"]:
            for method in [*TEXT_METHODS, "like", "ilike"]:
                for options in escapes if method in ("contains", "icontains") else [{}]:
                    with self.subTest(search=search, method=method, **options):
                        condition = getattr(Log.message, method)(search, **options)
                        self.same_rows(select(Log.id).where(condition))
        for value in None, 777, b"order":
            self.same_rows(logs(Log.message.contains(bindparam("value"))), value=value)

    def test_a_kept_statement_searches_for_each_runs_own_text(self):
        for i in 700, 701, 702:
            search = f"order {i} "
            kept = lambda_stmt(lambda: select(Log.id).where(Log.message.contains(search)))  # noqa: B023
            self.assertEqual(self.same_rows(kept, uses=True), [f"({i},)"])

    def test_a_columns_type_can_change_the_text(self):
        found = self.same_rows(select(Host.id).where(Host.name.contains("server 2")), uses=True)
        self.assertEqual(found, ["(2,)"])

    def test_more_texts_than_a_search_takes(self):
        texts = ["order", "der 7", "r 77", " 777", "777 ", "rder"]
        self.assertEqual(len(self.same_rows(logs(*map(Log.message.contains, texts)), True)), 1)

    def test_statements_that_cannot_prune_stay_on_the_base_table(self):
        for condition in (
            (Log.id == 7) & Log.message.contains("order"),
            Log.trace > "t7",
            Log.trace.contains("t123"),
            Log.host_id == Log.level,
            Log.message.contains(Log.level),
            func.lower(Log.message).contains("paid"),
            ~REFUSED,
            ~(REFUSED & T7),
            REFUSED.is_(False),
            Log.trace.not_in(["t7"]),
            T7 | (Log.level == 1),
            REFUSED | Log.message.contains("paid"),
        ):
            with self.subTest(str(condition)):
                self.same_rows(logs(condition), uses=False)

    def test_ordering_slices_counts_and_aggregates(self):
        recent = logs(REFUSED, Log.at.between(at(300), at(1200)))
        levels = select(Log.level, func.count()).group_by(Log.level)
        for statement in (
            recent.order_by(Log.at.desc()).limit(6).offset(3),
            select(func.count()).select_from(recent.subquery()),
            select(func.row_number().over(order_by=Log.id), Log.id).where(REFUSED),
            select(Log.level).where(REFUSED).distinct(),
            levels.where(REFUSED).having(func.count() > 1),
        ):
            self.same_rows(statement, uses=True)
        self.same_rows(select(func.count().filter(REFUSED), func.count(Log.id)), uses=False)
        self.same(lambda session: session.query(Log).filter(REFUSED).count(), uses=True)

    def test_objects_are_the_base_tables_own(self):
        def change_one(session):
            log = session.scalars(logs(REFUSED).order_by(Log.id).limit(1)).one()
            self.assertIs(log, session.get(Log, log.id))
            log.message = "a new text"
            found = session.scalars(logs(Log.message.contains("NEW text"))).one()
            return found.id, found.request, found.at, found.day, found.doc

        self.same(change_one, uses=True)

    def test_compounds_and_subqueries(self):
        refused, t7 = select(Log.id).where(REFUSED), select(Log.id).where(T7)
        for combine in union, intersect, except_:
            self.same_rows(
                combine(refused, select(Log.id).where(Log.level == 1), t7.where(REFUSED))
            )
        self.same_rows(union(refused, t7), uses=True)
        self.same_rows(logs(Log.id.not_in(refused)), uses=True)
        self.same_rows(logs(Log.parent_id.in_(select(refused.cte().c.id))), uses=True)
        self.same_rows(select(Host).where(~Host.logs.any(REFUSED)), uses=True)
        # The subquery's term is on the outer table, and does not have to hold.
        self.same_rows(logs(~exists().where(Host.id == Log.host_id, REFUSED)), uses=False)

    def test_joins(self):
        self.same_rows(logs(REFUSED).join(Log.host).where(Host.id == 2), uses=True)
        self.same_rows(logs(REFUSED).outerjoin(Log.host), uses=True)
        self.same_rows(select(Host, Log.id).join(Host.logs).where(REFUSED), uses=False)
        self.same_rows(select(Host, Log.id).join(Host.logs).where(T7), uses=True)
        self.same_rows(select(Host, Log.id).where(Host.id == Log.level, REFUSED), uses=False)
        self.same_rows(select(Host, Log.id).outerjoin(Host.logs).where(T7), uses=False)
        self.same_rows(select(Host, Log.id).outerjoin(Host.logs.and_(REFUSED)), uses=False)
        self.same_rows(logs(REFUSED).join(Log.host, full=True), uses=False)

    def test_each_alias_is_searched_by_its_own_terms(self):
        parent = aliased(Log)
        pairs = select(Log.id, parent.id).join(parent, parent.id == Log.parent_id)
        self.same_rows(pairs.where(REFUSED), uses=True)
        self.same_rows(pairs.where(parent.trace == "t8"), uses=True)
        self.same_rows(select(parent.id).where(parent.message.contains("paid")), uses=True)
        self.same_rows(pairs.where(parent.message.contains("paid"), REFUSED), uses=True)
        inner = Log.__table__.alias()
        outer = inner.alias()
        linked = outer.c.id == inner.c.parent_id
        both = select(outer.c.id).select_from(inner.join(outer, linked))
        self.same_rows(both.where(inner.c.message.contains("paid")), uses=True)

    def test_each_way_to_load_related_objects(self):
        def load(statement):
            hosts = statement.order_by(Host.id)
            return lambda s: [[log.id for log in h.logs] for h in s.scalars(hosts).unique()]

        for loader in selectinload, subqueryload, joinedload:
            self.same(load(select(Host).options(loader(Host.logs.and_(REFUSED)))))
        self.same(load(select(Host).options(with_loader_criteria(Log, REFUSED))), uses=True)
        joined = select(Host).join(Host.logs).options(contains_eager(Host.logs))
        self.same(load(joined.where(T7).order_by(Log.id)), uses=True)
        page = logs(REFUSED).options(joinedload(Log.host)).order_by(Log.id).limit(9)
        self.same(lambda s: [(log.id, log.host and log.host.id) for log in s.scalars(page)], True)

    def test_sql_of_the_applications_own(self):
        self.same_rows(logs(REFUSED, text("(level = 1 OR level = 2)")), uses=True)
        self.same_rows(logs(text("level = 1 OR level = 2"), REFUSED), uses=False)
        self.same_rows(logs(text("level = 1 /* ( */ OR level = 2"), REFUSED), uses=False)
        self.same_rows(select(literal_column("rowid")).where(REFUSED), uses=DOC is None)
        self.same_rows(select(text("*")).where(REFUSED), uses=True)

    def test_raw_sql_that_goes_on_to_another_clause_keeps_its_meaning(self):
        union = text("level = 1 UNION SELECT id FROM logs WHERE level = 2")
        self.same_rows(select(Log.id).where(union, Log.message.contains("refused")), uses=False)

    def test_a_with_clause_may_have_the_name_of_either_table(self):
        found = select(Log.id).where(Log.message.contains("server"))
        hosts = select(Host.id, literal_column("'server'").label("message"))
        self.same_rows(found.add_cte(hosts.cte("logs")), uses=False)
        self.same_rows(select(select(Log.id).where(Log.trace == "t7").cte("logs_fast")))
        nested = found.add_cte(hosts.cte("logs", nesting=True).prefix_with("/* hosts */"))
        self.same_rows(select(nested.subquery()), uses=False)

    def test_raw_sql_around_a_term_keeps_its_meaning(self):
        for before, after in ("NOT (1", "1)"), ("CASE WHEN 1", "1 THEN 0 ELSE 1 END"):
            self.same_rows(select(Log.id).where(text(before), REFUSED, text(after)), uses=False)

    def test_a_rowid_has_the_name_that_the_base_table_gives_it(self):
        rowids = select(text("rowid")).select_from(Log).where(REFUSED)
        self.same(lambda session: [*session.connection().execute(rowids).keys()], uses=False)

    def test_an_in_that_a_virtual_table_would_misread_stays_on_the_base_table(self):
        other = aliased(Log)
        # Row 7 has the trace '07', which equals the integer 7.
        pairs = select(other.id, other.message).where(other.id == 7)
        found = logs(Log.day == at(7).date(), tuple_(Log.trace, Log.message).in_(pairs))
        self.same_rows(found, uses=False)
        with mock.patch("sqlite3.sqlite_version_info", (3, 37, 2)):
            self.same_rows(logs(REFUSED, Log.level.in_(select(Host.id))), uses=False)

    @skipIf(DOC is None, "the skip table has no json()")
    def test_a_json_pattern_prunes_alone_and_beside_texts(self):
        for n in 777, 779:
            self.assert_prunes(logs(json_contains(Log.doc, {"n": n})))
        texts = map(Log.message.contains, ["order", "der 7", "r 77", " 777", "777 "])
        self.assert_prunes(logs(json_contains(Log.doc, bindparam("p")), *texts), p={"n": 777})

    def test_each_pattern_gives_the_rows_of_a_scan(self):
        for pattern in [*DATA["patterns"], None]:
            with self.subTest(pattern):
                contains = json_contains(Log.doc, pattern)
                self.same_rows(logs(contains))
                self.same_rows(logs(REFUSED, contains, json_contains(Log.doc, {})))
                self.same_rows(logs(REFUSED, ~contains), uses=True)

    def test_json_contains_is_postgresqls(self):
        documents = select(Log.doc).distinct()
        found = self.same_rows(documents.where(json_contains(Log.doc, "beta")))
        self.assertEqual(found, ["('beta',)", "(['web', 'beta'],)"])
        by_name = documents.where(json_contains(Log.doc, bindparam("pattern")))
        found = self.same_rows(by_name, pattern={"user": {"id": "7"}})
        self.assertEqual(found, ["({'user': {'id': '7'}, 'tags': []},)"])


class Writes(Rows):
    def same_write(self, write):
        """Return what `write` gives. It must leave the table as SQLAlchemy alone does."""

        def outcome(session):
            return write(session), session.connection().execute(select(Log)).all()

        return self.same(outcome, uses=False)[0]

    def test_update_and_delete_touch_only_the_matching_rows(self):
        in_subquery = Log.id.in_(select(Log.id).where(REFUSED))
        for condition in REFUSED, T7, REFUSED | T7, REFUSED & (Log.level == 1), in_subquery:
            count = len(self.same_rows(logs(condition)))
            self.assertTrue(0 < count < ROWS)
            for write in update(Log).values(message="new", trace="t7"), delete(Log):
                statement = write.where(condition)
                self.assertEqual(
                    self.same_write(lambda s, w=statement: s.execute(w).rowcount), count
                )

    def test_the_query_api_and_returning_and_insert_from_select(self):
        self.same_write(lambda s: s.query(Log).filter(T7).update({"level": 9}))
        self.same_write(lambda s: s.query(Log).filter(T7).delete())
        returning = update(Log).where(Log.id.in_(select(Log.id).where(T7))).values(level=9)
        as_select = select(Log).from_statement(returning.returning(Log))
        self.same_write(lambda s: sorted(log.id for log in s.scalars(as_select)))
        copy = insert(Log).from_select(["message"], select(Log.message).where(REFUSED))
        self.same_write(lambda s: s.execute(copy).rowcount)


class RandomStatements(Rows):
    def random_term(self, rng, log):
        return rng.choice([
            getattr(log.message, rng.choice(TEXT_METHODS))(rng.choice(DATA["searches"])),
            log.message.contains(rng.choice(["order", "order 1", "done", "refused"])),
            json_contains(log.doc, rng.choice(DATA["patterns"])),
            log.trace.in_([f"t{rng.randrange(300)}" for _ in range(rng.randrange(40))]),
            log.request == request(rng.randrange(ROWS)),
            log.day == at(rng.randrange(ROWS)).date(),
            log.at >= at(rng.randrange(ROWS)),
            log.host_id == rng.choice([None, 1, 2]),
            log.level < rng.randrange(4),
        ])  # fmt: skip

    def random_condition(self, rng, tables, depth):
        if depth == 0 or rng.random() < 0.25:
            return self.random_term(rng, rng.choice(tables))
        a, b = (self.random_condition(rng, tables, depth - 1) for _ in range(2))
        return rng.choice([and_(a, b), and_(a, b), and_(a, not_(b)), or_(a, b), not_(and_(a, b))])

    def test_seeded_conditions_give_sqlalchemys_rows(self):
        rng = random.Random(2)
        parent = aliased(Log)
        for _ in range(300):
            statement, tables = select(Log.id), [Log]
            if rng.random() < 0.5:
                linked = parent.id == Log.parent_id
                statement = statement.join(parent, linked, isouter=rng.random() < 0.5)
                tables.append(parent)
            for _ in range(rng.randint(1, 2)):
                statement = statement.where(self.random_condition(rng, tables, 2))
            with self.subTest(str(statement)):
                self.same_rows(statement)
