package org.pgscd.testbed.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Cli;
import org.pgscd.testbed.OnBothHosts;
import org.pgscd.testbed.Warehouse;

/** The commands preview, changes, runs, undo and erase. */
class RepairCommandsTest {

  static JsonObject json(Cli run) {
    return JsonParser.parseString(run.out()).getAsJsonObject();
  }

  /** Some members of each object in a list, as "a b". */
  static List<String> each(JsonObject document, String list, String... members) {
    return document.getAsJsonArray(list).asList().stream()
        .map(JsonElement::getAsJsonObject)
        .map(item -> List.of(members).stream().map(name -> item.get(name).toString()).toList())
        .map(values -> String.join(" ", values).replace("\"", ""))
        .toList();
  }

  @OnBothHosts
  void aBadRunIsSeenFoundAndUndone(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(
          """
          CREATE TABLE s (id int, name text, city text);
          INSERT INTO s VALUES (1, 'Ada', 'Lyon'), (2, 'Bo', 'Nice'), (3, 'Cy', 'Metz');
          SELECT scd.define('d', 's', '{id}', on_missing => 'close', time_zone => 'Asia/Tokyo')
          """);
      w.scd("merge", "--as-of", "2024-01-01").orThrow();
      assertThat(w.scd("preview", "d").orThrow()).isEqualTo("A merge of d would write nothing.\n");
      w.run(
          """
          UPDATE s SET city = CASE id WHEN 1 THEN 'Oslo' END, name = replace(name, 'Ada', 'Eve');
          UPDATE s SET id = 4 WHERE id = 3
          """);
      String report =
          """
          Keys: 1 new, 2 changed, 1 ended
          Rows: 3 inserted, 3 updated, 0 deleted

          column  keys changed
          ------  ------------
          city               2
          name               1

          changed  {"id":1}  city: "Lyon" → "Oslo", name: "Ada" → "Eve"
          changed  {"id":2}  city: "Nice" → NULL
          ended    {"id":3}  city: "Metz", name: "Cy"
          new      {"id":4}  city: NULL, name: "Cy"
          """;
      assertThat(w.scd("preview", "d").orThrow()).isEqualTo("A merge of d would write:\n" + report);
      assertThat(w.scd("preview", "d", "--limit", "1").orThrow()).contains("Keys not shown: 1.");
      assertThat(w.scd("preview", "d", "--as-of", "2024-01-02", "--json").orThrow())
          .contains("\"valid_to\": \"2024-01-02T00:00:00+09:00\"");
      assertThat(w.one("SELECT count(*) FROM d")).isEqualTo("3");

      w.scd("merge", "--as-of", "2024-01-02").orThrow();
      assertThat(w.scd("changes", "d", "2").orThrow()).isEqualTo("Run 2 of d wrote:\n" + report);
      w.run("INSERT INTO s VALUES (NULL)");
      assertThat(w.scd("preview", "d").err()).contains("NULL in the key");
      assertThat(w.scd("merge").exitCode()).isEqualTo(1);

      String undo =
          json(w.scd("undo", "d", "2", "--json")).getAsJsonObject("run").get("run_id").toString();
      assertThat(w.scd("changes", "d", undo).orThrow())
          .contains(
              "1 new, 2 changed, 1 ended", "city: \"Oslo\" → \"Lyon\"", "ended    {\"id\":4}");
      assertThat(
              each(
                  json(w.scd("runs", "d", "--json")),
                  "runs",
                  "operation",
                  "status",
                  "undone_by",
                  "in_journal"))
          .containsExactly(
              "undo succeeded null true",
              "merge failed null false",
              "merge succeeded " + undo + " true",
              "merge succeeded null true");
      assertThat(w.scd("runs").orThrow()).contains("undone by run " + undo, "NULL in the key");
      assertThat(each(json(w.scd("status", "--json")), "dimensions", "failing", "rows_read"))
          .as("an undo is not a merge")
          .containsExactly("true 3");
      assertThat(w.scd("undo", "d", "2").err()).contains("has undone it");

      assertThat(w.scd("erase", "d", "id=1").exitCode()).isEqualTo(2);
      assertThat(
              w.scd(
                      "erase",
                      "d",
                      "{\"id\": 1}",
                      "--columns",
                      "name",
                      "--replacement",
                      "{\"name\": \"it's gone\"}")
                  .orThrow())
          .startsWith("Rows of d written: 2");
      w.scd("erase", "d", "{\"id\": 3}").orThrow();
      assertThat(w.run("SELECT name, city FROM d WHERE id IN (1, 3) ORDER BY id, valid_from"))
          .containsExactly("it's gone | Lyon", "it's gone | Oslo", "NULL | NULL");
    }
  }

  @OnBothHosts
  void keysAreCountedAlikeInEveryLayout(Host host) throws Exception {
    List<String> declarations =
        List.of("type => 1, layout => 'adf'", "layout => 'databricks'", "layout => 'dbt_snapshot'");
    try (Warehouse w = Warehouse.on(host)) {
      w.run("CREATE TABLE s AS SELECT id, 'a' AS \"It's ?%s\" FROM generate_series(1, 2500) id");
      for (int i = 0; i < declarations.size(); i++) {
        w.run(
            "SELECT scd.define('d%d', 's', '{id}', on_missing => 'close', %s)"
                .formatted(i, declarations.get(i)));
      }
      w.scd("merge", "--jobs", "2", "--as-of", "2024-01-01").orThrow();
      assertThat(json(w.scd("preview", "d0", "--json")).getAsJsonArray("rows")).isEmpty();
      w.run(
          "UPDATE s SET \"It's ?%s\" = 'b' WHERE id <= 2100; UPDATE s SET id = -id WHERE id > 2497");
      for (int i = 0; i < declarations.size(); i++) {
        JsonObject preview = json(w.scd("preview", "d" + i, "--json"));
        assertThat(preview.get("keys") + " " + preview.get("columns"))
            .as(declarations.get(i))
            .isEqualTo("{\"new\":3,\"changed\":2100,\"ended\":3} {\"It's ?%s\":2100}");
        assertThat(preview.getAsJsonArray("rows").size()).isEqualTo(i == 0 ? 2106 : 4206);
      }
    }
  }

  @OnBothHosts
  void aLateRowIsPairedWithTheVersionThatItCuts(Host host) throws Exception {
    try (Warehouse w = Warehouse.on(host)) {
      w.run(
          """
          CREATE TABLE s (id int, v text, at date);
          INSERT INTO s VALUES (1, 'A', '2024-01-01'), (1, 'C', '2024-01-03');
          SELECT scd.define('d', 's', '{id}', effective_at => 'at')
          """);
      w.run("SELECT scd2_merge('d'); INSERT INTO s VALUES (1, 'B', '2024-01-02')");
      assertThat(w.scd("preview", "d").orThrow())
          .contains("0 new, 1 changed, 0 ended", "v: \"A\" → \"B\"");
    }
  }
}
