{# The options of scd.define: those under meta.pgscd, and those that a snapshot's own settings imply. #}
{% macro options(staging) %}
  {% do pgscd.check_target_schema() %}
  {% set given = dict(model.config.meta.get('pgscd', {})) %}
  {% set snapshot = {} %}
  {% for name in ['unique_key', 'strategy', 'updated_at', 'check_cols', 'hard_deletes', 'invalidate_hard_deletes',
                  'dbt_valid_to_current', 'snapshot_meta_column_names'] %}
    {% do snapshot.update({name: given.pop(name, model.config.get(name))}) %}
  {% endfor %}

  {% set implied = {'key': snapshot.unique_key} if snapshot.unique_key else {} %}
  {% if snapshot.strategy %}
    {% do implied.update(layout='dbt_snapshot', effective_at=snapshot.updated_at) %}
  {% endif %}
  {% if snapshot.hard_deletes in ['invalidate', 'new_record'] or snapshot.invalidate_hard_deletes %}
    {% do implied.update(on_missing='close') %}
  {% endif %}
  {% if snapshot.strategy == 'check' and snapshot.check_cols != 'all' %}
    {% set tracked = pgscd.as_list(snapshot.check_cols) %}
    {% set named = (tracked + pgscd.as_list(snapshot.unique_key) + pgscd.as_list(snapshot.updated_at)) | map('lower') | list %}
    {% set ignored = [] %}
    {% for column in adapter.get_columns_in_relation(staging) if column.name | lower not in named %}
      {% do ignored.append(column.name) %}
    {% endfor %}
    {% do implied.update(track=tracked, ignore=ignored) %}
  {% endif %}
  {% if snapshot.dbt_valid_to_current %}
    {% do implied.update(max_valid_to=pgscd.query('select (' ~ snapshot.dbt_valid_to_current ~ ')::text').rows[0][0] | string) %}
  {% endif %}
  {% set roles = {'dbt_scd_id': 'surrogate', 'dbt_valid_from': 'valid_from', 'dbt_valid_to': 'valid_to', 'dbt_updated_at': 'updated_at', 'dbt_is_deleted': 'tombstone'} %}
  {% for name, own in (snapshot.snapshot_meta_column_names or {}).items() %}
    {% do implied.setdefault('columns', {}).update({roles[name]: own}) %}
  {% endfor %}
  {{ return(dict(implied, **given)) }}
{% endmacro %}


{# dbt ignores a snapshot's target_schema in a model, which would start an empty table elsewhere. #}
{% macro check_target_schema() %}
  {% set wanted = model.config.get('target_schema') %}
  {% if wanted and wanted != this.schema %}
    {% do exceptions.raise_compiler_error('Model ' ~ model.name ~ ' is built in schema ' ~ this.schema ~ ', since dbt gives a model no target_schema. '
        ~ 'Take that setting out. If this target is to have the history, first run ALTER TABLE '
        ~ adapter.quote(wanted) ~ '.' ~ adapter.quote(this.identifier) ~ ' SET SCHEMA ' ~ adapter.quote(this.schema) ~ '.') %}
  {% endif %}
{% endmacro %}
