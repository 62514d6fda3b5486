{# The model's SQL becomes a view beside the dimension, and that view is its source. #}
{% materialization pgscd, adapter='postgres' %}
  {%- set dimension = this.incorporate(type='table') -%}
  {%- set staging = make_intermediate_relation(dimension, '__pgscd').incorporate(type='view') -%}
  {%- set existing = load_cached_relation(this) -%}
  {#- Such a run sees only part of the source, so it must neither merge nor leave its view to a later merge. -#}
  {%- set partial = invocation_args_dict.get('empty') or invocation_args_dict.get('sample') -%}
  {%- set forced = var('pgscd_force', '') == model.name -%}

  {{ run_hooks(pre_hooks, inside_transaction=False) }}
  {{ run_hooks(pre_hooks, inside_transaction=True) }}
  {% do pgscd.collect_notices() %}

  {% call statement('main') -%}
    drop view if exists {{ staging }};
    create view {{ staging }} as
    {{ sql }}
  {%- endcall %}
  {#- The view has the columns that are excluded, and the people who were erased. -#}
  {% do pgscd.query('select scd._make_private(' ~ pgscd.name_of(staging) ~ ')') %}
  {% if not (partial and existing) %}
    {% do pgscd.declare(dimension, staging, forced) %}
  {% endif %}
  {% do pgscd.guard(dimension) %}

  {% if partial %}
    {% do pgscd.query('drop view ' ~ staging) %}
    {% do store_raw_result('main', message='NO MERGE', code='NO MERGE', rows_affected=0) %}
  {% else %}
    {% set merged = pgscd.query('select inserted, updated, deleted, rejected from scd.merge(' ~ pgscd.name_of(dimension)
                                ~ ', force => ' ~ forced ~ ')').rows[0] %}
    {% do store_raw_result('main', code='MERGE', rows_affected=(merged[0] + merged[1]) | int,
                           message='MERGE %s inserted, %s updated, %s deleted, %s rejected' | format(*merged)) %}
  {% endif %}

  {{ run_hooks(post_hooks, inside_transaction=True) }}
  {% do apply_grants(dimension, config.get('grants'), should_revoke=should_revoke(existing, full_refresh_mode=False)) %}
  {% do persist_docs(dimension, model) %}
  {% do pgscd.log_notices() %}
  {{ adapter.commit() }}
  {{ run_hooks(post_hooks, inside_transaction=False) }}
  {{ return({'relations': [dimension]}) }}
{% endmaterialization %}


{% macro declare(dimension, staging, forced) %}
  {% set models = graph.nodes.values() | selectattr('schema', 'eq', dimension.schema) | map(attribute='alias') | map('string') | list %}
  {% set options = dict(pgscd.options(staging), dimension=dimension.include(database=false) | string, source=staging.include(database=false) | string) %}
  {% do pgscd.query('select scd._define_model(' ~ pgscd.literal(tojson(options)) ~ ', '
                    ~ ('null' if forced else 'array(select jsonb_array_elements_text(' ~ pgscd.literal(tojson(models)) ~ '))') ~ ')') %}
  {% if pgscd.query('select count(*) from scd._filing').rows[0][0] > 0 %}
    {#- The installer sees only what is committed. -#}
    {% do adapter.commit() %}
    {% do pgscd.collect_notices() %}
    {% do pgscd.query('select scd._await_filing(' ~ pgscd.name_of(dimension) ~ ', ' ~ (env_var('SCD_EXEC', '') == '1') ~ ')') %}
  {% endif %}
  {% for row in pgscd.query('select unnest(scd._new_columns(scd._lookup(' ~ pgscd.name_of(dimension) ~ ", '{}')))").rows %}
    {% do log('pgscd: column ' ~ row[0] ~ ' of ' ~ model.name ~ ' is left out until "scd apply" has run.', info=true) %}
  {% endfor %}
{% endmacro %}


{# dbt replaces a table by renaming it to this name, and then drops it. An empty index takes the name first. #}
{% macro guard(dimension) %}
  {% set backup = make_backup_relation(dimension, 'table') %}
  {% if pgscd.query('select to_regclass(' ~ pgscd.name_of(backup) ~ ') is null').rows[0][0] %}
    {% do pgscd.query('create index ' ~ adapter.quote(backup.identifier) ~ ' on ' ~ dimension ~ ' ((true)) where false') %}
  {% endif %}
{% endmacro %}
