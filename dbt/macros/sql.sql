{% macro literal(text) %}
  {{ return('null' if text is none else "E'" ~ (text | string).replace('\\', '\\\\').replace("'", "''") ~ "'") }}
{% endmacro %}


{# A relation's name as pgscd's functions take it: a string, with no database. #}
{% macro name_of(relation) %}
  {{ return(pgscd.literal(adapter.quote(relation.schema) ~ '.' ~ adapter.quote(relation.identifier))) }}
{% endmacro %}


{% macro as_list(names) %}
  {{ return([] if not names else [names] if names is string else names | list) }}
{% endmacro %}


{# Unlike run_query, this runs in the model's transaction. #}
{% macro query(sql) %}
  {% call statement('pgscd', fetch_result=true) %}{{ sql }}{% endcall %}
  {{ return(load_result('pgscd').table) }}
{% endmacro %}


{# dbt shows no notice of the server, so pgscd keeps its own until the transaction ends. After a commit, dbt begins no new one. #}
{% macro collect_notices() %}
  {% do pgscd.query("begin; set local scd.notices = '[]'") %}
{% endmacro %}


{% macro log_notices() %}
  {% for row in pgscd.query("select jsonb_array_elements_text(nullif(current_setting('scd.notices'), '')::jsonb)").rows %}
    {% do log('pgscd: ' ~ row[0], info=true) %}
  {% endfor %}
{% endmacro %}
