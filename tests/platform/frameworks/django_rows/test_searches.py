"""A query gives Django's own rows, and uses the skip table where that helps."""

import pickle
import random
import threading
import uuid
from unittest import mock

from asgiref.sync import async_to_sync
from django.core.paginator import Paginator
from django.db import NotSupportedError, connection
from django.db.models import (
    BooleanField,
    Count,
    Exists,
    F,
    FilteredRelation,
    Func,
    Max,
    OuterRef,
    Prefetch,
    Q,
    Subquery,
    Window,
)
from django.db.models.functions import Lower, RowNumber
from django.test import TransactionTestCase
from django.test.utils import CaptureQueriesContext

from .common import DATA, ROWS, Rows, at, request, run_sql
from .models import Alert, Host, Log, Note, Page, ProxyLog

REFUSED = Log.objects.filter(message__icontains="refused")
T7 = Log.objects.filter(trace="t7")
TEXT_LOOKUPS = ["contains", "icontains", "startswith", "istartswith", "endswith", "iexact"]


class Searches(Rows):
    def test_keys_of_each_type_prune(self):
        self.assert_prunes(Log.objects.filter(trace="t8"))
        self.assert_prunes(Log.objects.filter(trace__in=["t8", "none", None]))
        self.assert_prunes(Log.objects.filter(request=request(700)))
        self.assert_prunes(Log.objects.filter(request=str(request(700)).upper()))
        self.assert_prunes(Log.objects.filter(request__in=[request(700), uuid.UUID(int=1)]))
        self.assert_prunes(Log.objects.filter(day=at(700).date()))
        self.assert_prunes(Log.objects.filter(Q(trace="t8") | Q(request=request(700))))
        self.assertEqual(self.same(lambda: Log.objects.get(at=at(700)).id, uses=True), 700)

    def test_a_text_prunes(self):
        self.assert_prunes(Log.objects.filter(message__icontains="ORDER 777 "))
        self.assert_prunes(Log.objects.filter(message__startswith="alert 3"))
        self.assert_prunes(Log.objects.filter(message__iexact="ALERT 3: connection refused"))

    def test_awkward_texts_mean_what_they_mean_to_django(self):
        for text in DATA["searches"]:
            for lookup in TEXT_LOOKUPS:
                with self.subTest(text=text, lookup=lookup):
                    self.same_rows(Log.objects.filter(**{f"message__{lookup}": text}))

    def test_a_text_matches_malformed_utf8_as_like_reads_it(self):
        malformed = "'bad ' || x'e9' || ' and ' || x'a9' || ' char'"
        run_sql(f"UPDATE django_rows_log SET message = {malformed} WHERE id = 9")
        for text in "bad \ufffd and", "and © char":
            self.same(Log.objects.filter(message__contains=text).count, uses=True)

    def test_more_texts_than_a_search_takes(self):
        texts = ["alert", "lert 3", "connection", "refused", "tion ref", "used"]
        query = Log.objects.filter(*(Q(message__contains=text) for text in texts))
        self.assertEqual(len(self.same_rows(query, uses=True)), 1)

    def test_queries_that_cannot_prune_stay_on_the_base_table(self):
        for condition in (
            Q(pk=7, message__contains="order"),
            Q(level=1),
            Q(trace__gt="t7"),
            Q(trace=None),
            Q(message__contains="r 7"),
            Q(message__contains=F("level")),
            Q(message__regex="order 7"),
            Q(trace__contains="t123"),
            ~Q(message__contains="refused"),
            Q(trace="t7") | Q(level=1),
            Q(trace="t7") ^ Q(message__contains="refused"),
            Q(message__contains="refused") | Q(message__contains="paid"),
        ):
            with self.subTest(condition):
                self.same_rows(Log.objects.filter(condition), uses=False)
        self.same_rows(Log.objects.alias(m=Lower("message")).filter(m__contains="paid"), uses=False)

    def test_or_and_xor_of_two_querysets(self):
        paid = Log.objects.filter(message__contains="paid")
        for left, right in (REFUSED, T7), (REFUSED, paid), (T7, Log.objects.all()):
            for query in left | right, left & right, left ^ right, right | left, right & left:
                self.same_rows(query, uses=None)
                self.same(query.count)
        self.same_rows(REFUSED & paid, uses=True)
        self.same_rows(REFUSED.order_by("id")[:5] | T7, uses=True)

    def test_unions_intersections_and_differences(self):
        for combine in REFUSED.union, REFUSED.intersection, REFUSED.difference:
            self.same_rows(combine(T7), uses=True)
            self.same(combine(T7).count, uses=True)

    def test_exclusion(self):
        self.same_rows(Log.objects.exclude(message__icontains="refused"), uses=False)
        self.same_rows(Log.objects.exclude(trace="t7"), uses=False)
        self.same_rows(REFUSED.exclude(message__contains="alert"), uses=True)
        self.same_rows(Log.objects.exclude(pk__in=REFUSED), uses=True)
        self.same_rows(Host.objects.exclude(logs__message__contains="refused"), uses=True)

    def test_ordering_slices_counts_and_aggregates(self):
        recent = REFUSED.filter(at__gte=at(300), at__lt=at(1200))
        for query in (
            lambda: list(recent.order_by("-at")[3:9]),
            lambda: list(REFUSED.order_by("-id").values("id", "request", "day", "doc")[:5]),
            lambda: list(Paginator(recent.order_by("level", "id"), 7).page(2)),
            lambda: list(REFUSED.order_by("id").iterator(chunk_size=3)),
            lambda: list(REFUSED.values("level").annotate(n=Count("*")).order_by("level")),
            lambda: list(REFUSED.dates("day", "day")),
            lambda: REFUSED.aggregate(Max("at"), Count("host", distinct=True)),
            REFUSED.in_bulk,
            lambda: async_to_sync(REFUSED.acount)(),
            lambda: pickle.loads(pickle.dumps(REFUSED.all())).filter(level=1).count(),
            REFUSED.values("level").distinct().count,
            REFUSED.order_by("id")[5:9].count,
            REFUSED.count,
            REFUSED.exists,
            REFUSED.last,
        ):
            self.same(query, uses=True)

    def test_filters_after_grouping_or_numbering_rows(self):
        text = Q(message__contains="refused")
        notes = Log.objects.annotate(n=Count("notes"))
        self.same_rows(notes.filter(text, n__gt=0), uses=True)
        self.same_rows(notes.filter(text | Q(n__gt=1)), uses=False)
        ranked = Log.objects.annotate(rank=Window(RowNumber(), order_by="id"))
        self.same_rows(ranked.filter(text, rank__lt=9), uses=True)
        self.same_rows(ranked.filter(text | Q(rank__lt=9)), uses=False)
        self.same(lambda: Log.objects.aggregate(a=Count("id", filter=text), b=Count("id")), False)

    def test_related_objects(self):
        host = Host.objects.get(id=2)
        self.same_rows(host.logs.filter(message__contains="refused"), uses=True)
        self.same_rows(REFUSED.filter(host__name="web2", notes__isnull=False), uses=True)
        self.same_rows(Host.objects.filter(logs__trace="t8", logs__message__contains="order"), True)
        self.same_rows(Note.objects.filter(log__day=at(700).date()), uses=True)
        self.same_rows(Note.objects.filter(log__message__contains="refused"), uses=False)
        self.same_rows(Log.objects.filter(notes__message__contains="refused"), uses=False)
        either = Q(log__message__contains="refused") | Q(log=None)
        self.same_rows(Note.objects.filter(either), uses=False)
        joined = REFUSED.select_related("host", "parent").order_by("id")
        self.same(lambda: [(r.host, r.parent) for r in joined.all()], uses=True)
        newest = Prefetch("logs", REFUSED.order_by("-id")[:3], to_attr="newest")
        self.same(lambda: [h.newest for h in Host.objects.prefetch_related(newest)], uses=True)

    def test_a_table_joined_to_itself_is_searched_by_each_aliass_own_terms(self):
        self.same_rows(REFUSED.filter(parent__message__contains="paid"), uses=True)
        self.same_rows(Log.objects.filter(parent__trace="t8"), uses=True)
        twice = Host.objects.filter(logs__trace="t8").filter(logs__message__contains="refused")
        self.same_rows(twice, uses=True)
        bad = FilteredRelation("logs", condition=Q(logs__message__contains="refused"))
        self.same_rows(Host.objects.alias(bad=bad).annotate(n=Count("bad")), uses=False)

    def test_subqueries(self):
        self.same_rows(Note.objects.filter(log__in=REFUSED), uses=True)
        self.same_rows(Log.objects.filter(trace__in=REFUSED.values("trace")), uses=True)
        self.same_rows(Host.objects.filter(~Exists(REFUSED.filter(host=OuterRef("pk")))), uses=True)
        twin = Log.objects.filter(request=OuterRef("request")).exclude(pk=OuterRef("pk"))
        first_twin = Subquery(twin.order_by("id").values("id")[:1])
        self.same_rows(Log.objects.filter(id__lt=40).annotate(twin=first_twin), uses=True)

    def test_an_in_that_a_virtual_table_would_misread_stays_on_the_base_table(self):
        Log.objects.filter(id=7).update(trace="07", message="seven")
        pair = "(trace, message) IN (SELECT id, message FROM django_rows_log WHERE id = 7)"
        self.same_rows(Log.objects.filter(day=at(7).date()).extra(where=[pair]), uses=False)
        with mock.patch("sqlite3.sqlite_version_info", (3, 37, 2)):
            self.same_rows(REFUSED.filter(level__in=Host.objects.values("id")), uses=False)

    def test_child_and_proxy_models(self):
        self.same_rows(Alert.objects.filter(trace="t7", severity=3), uses=True)
        self.same_rows(ProxyLog.objects.filter(message__contains="alert 3"), uses=True)

    def test_sql_of_the_applications_own(self):
        self.same_rows(REFUSED.extra(select={"r": "rowid"}, where=["level = 1 OR level = 2"]), True)
        bare_or = Func(template="level = 1 OR level = 2", output_field=BooleanField())
        self.same_rows(Log.objects.filter(bare_or).filter(message__contains="refused"), uses=False)

    def test_a_json_pattern_prunes_alone_and_beside_texts(self):
        found = Log.objects.filter(doc__contains={"n": 777})
        self.assert_prunes(found)
        texts = ["order", "der 7", "r 77", " 777", "777 "]
        self.assert_prunes(found.filter(*(Q(message__contains=text) for text in texts)))
        self.assertEqual(self.same_write(lambda: found.update(level=9)), 1)

    def test_each_pattern_gives_the_rows_of_a_scan(self):
        for pattern in DATA["patterns"]:
            with self.subTest(pattern):
                self.same_rows(Log.objects.filter(doc__contains=pattern))
                self.same_rows(REFUSED.filter(doc__contains=pattern).filter(doc__contains={}))
                self.same_rows(REFUSED.exclude(doc__contains=pattern), uses=True)

    def test_json_contains_is_postgresqls(self):
        def documents(pattern):
            found = Log.objects.filter(doc__contains=pattern).values_list("doc", flat=True)
            return sorted({str(document) for document in found})

        self.assertEqual(documents({"user": {"id": "7"}}), ["{'user': {'id': '7'}, 'tags': []}"])
        self.assertEqual(documents("beta"), ["['web', 'beta']", "beta"])
        with self.assertRaisesRegex(NotSupportedError, "takes a whole JSONField"):
            Log.objects.filter(doc__tags__contains=["beta"]).count()

    def test_a_search_is_one_query_and_leaves_its_queryset_as_it_was(self):
        query = REFUSED.all()
        before = str(query.query)
        with self.assertNumQueries(1):
            list(query)
        self.assertEqual(str(query.query), before)
        self.assertIn("prune by message", query.explain())


class Writes(Rows):
    def test_update_changes_only_the_matching_rows(self):
        for query in (
            REFUSED,
            T7,
            REFUSED | T7,
            REFUSED & T7,
            REFUSED.filter(host__name="web2"),
            Log.objects.exclude(pk__in=REFUSED),
            Alert.objects.filter(message__contains="alert 3"),
        ):
            changed = self.same_write(lambda query=query: query.update(message="new", trace="t7"))
            self.assertEqual(changed, query.count())
            self.assertTrue(0 < changed < ROWS)

    def test_delete_removes_only_the_matching_rows(self):
        for query in REFUSED, T7, REFUSED | T7, Note.objects.filter(log__in=REFUSED):
            counts = self.same_write(lambda query=query: query.all().delete())[1]
            self.assertEqual(counts[query.model._meta.label], query.count())
        self.same_write(Host.objects.filter(id=2).delete)

    def test_a_write_never_names_the_skip_table(self):
        with CaptureQueriesContext(connection) as captured:
            Log.objects.filter(pk__in=REFUSED).update(level=9)
            Note.objects.filter(log__in=REFUSED).delete()
        self.assertNotIn("logs_fast", str(captured.captured_queries))

    def test_a_search_sees_each_write(self):
        log = T7.first()
        log.message = "a new text"
        log.save()
        self.assertEqual(Log.objects.get(message__contains="NEW text"), log)
        defaults = {"level": 8}
        self.assertEqual(Log.objects.update_or_create(defaults, at=log.at, trace="t7")[0], log)
        log.delete()
        self.assertFalse(Log.objects.filter(message__contains="new text"))


class RandomQueries(Rows):
    def random_term(self, rng):
        prefix = rng.choice(["", "", "", "parent__", "children__"])
        lookup, value = rng.choice([
            (f"message__{rng.choice(TEXT_LOOKUPS)}", rng.choice(DATA["searches"])),
            ("message__contains", rng.choice(["order", "order 1", "done", "refused"])),
            ("doc__contains", rng.choice(DATA["patterns"])),
            ("trace__in", [f"t{rng.randrange(300)}" for _ in range(rng.randrange(40))]),
            ("request", request(rng.randrange(ROWS))),
            ("day", at(rng.randrange(ROWS)).date()),
            ("at__gte", at(rng.randrange(ROWS))),
            ("host", rng.choice([None, 1, 2])),
            ("level__lt", rng.randrange(4)),
            ("notes__message__contains", "done"),
        ])  # fmt: skip
        return Q(**{prefix + lookup: value})

    def random_condition(self, rng, depth):
        if depth == 0 or rng.random() < 0.25:
            return self.random_term(rng)
        a, b = (self.random_condition(rng, depth - 1) for _ in range(2))
        return rng.choice([a & b, a & b, a & ~b, a | b, a ^ b, ~(a & b)])

    def test_seeded_conditions_give_djangos_rows(self):
        rng = random.Random(2)
        for _ in range(300):
            a, b = (Log.objects.filter(self.random_condition(rng, 2)) for _ in range(2))
            query = rng.choice([a, a, a & b, a | b, a.filter(parent__in=b), a.exclude(pk__in=b)])
            with self.subTest(query.query.where):
                self.same(lambda query=query: sorted(query.values_list("id", flat=True)))


class Connections(TransactionTestCase):
    def setUp(self):
        for name, title in ("a", "Café crème"), ("b", "CAFÉ noir"), ("c", "thé"):
            Page.objects.create(name=name, title=title)
        for name, listed in ("by_name", "name"), ("by_title", "substrings(title)"):
            run_sql(f"CREATE VIRTUAL TABLE {name} USING bloom_skip(django_rows_page, {listed})")
            self.addCleanup(run_sql, f"DROP TABLE {name}")

    def test_each_of_a_models_skip_tables_is_used(self):
        self.assertIn("prune by name", Page.objects.filter(name="a").explain())
        self.assertIn("prune by title", Page.objects.filter(title__contains="café").explain())

    def test_the_first_query_of_a_new_thread_prunes(self):
        plans = []
        query = Page.objects.filter(title__contains="café")
        thread = threading.Thread(
            target=lambda: (plans.append(query.explain()), connection.close())
        )
        thread.start()
        thread.join()
        self.assertIn("prune by title", plans[0])

    def test_a_replaced_like_decides(self):
        self.addCleanup(connection.close)
        self.assertEqual(Page.objects.filter(title__icontains="café").count(), 1)
        connection.connection.create_function(
            "like", 3, lambda pattern, text, escape: pattern.strip("%").lower() in text.lower()
        )
        self.assertEqual(Page.objects.filter(title__icontains="café").count(), 2)
