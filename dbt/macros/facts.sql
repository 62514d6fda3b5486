{# One link of a fact to a dimension, for keyed and rekey. It takes the arguments of scd.link. #}
{% macro link(dimension, key, occurred_at, surrogate, early_facts=none) %}
  {{ return({'dimension': dimension.schema and (adapter.quote(dimension.schema) ~ '.' ~ adapter.quote(dimension.identifier)), 'key': pgscd.as_list(key),
             'occurred_at': occurred_at, 'surrogate': surrogate, 'early_facts': early_facts}) }}
{% endmacro %}


{# A subquery with the rows of a relation that meet a condition, and a surrogate key for each link. #}
{% macro keyed(facts, links, where='true') %}
  {% set rows = 'select * from (select * from ' ~ facts ~ ') facts where ' ~ where %}
  {% set links = [links] if links is mapping else links %}
  {% if execute and flags.WHICH in ['run', 'build', 'retry', 'show'] %}
    {{ return(run_query('select scd._keyed_query(' ~ pgscd.name_of(facts) ~ ', ' ~ pgscd.literal(rows) ~ ', ' ~ pgscd.literal(tojson(links)) ~ ')').rows[0][0]) }}
  {% endif %}
  {#- To compile a project or its docs, no dimension needs to exist. -#}
  (select *{% for link in links %}, null as {{ adapter.quote(link.surrogate) }}{% endfor %} from ({{ rows }}) facts)
{% endmacro %}


{# A post-hook that moves the stored facts whose versions have changed. #}
{% macro rekey(links) %}
  {% if execute and not invocation_args_dict.get('empty') %}
    {% for link in ([links] if links is mapping else links) %}
      select scd.link({{ pgscd.name_of(this) }}, {{ pgscd.literal(link.dimension) }}, array(select jsonb_array_elements_text({{ pgscd.literal(tojson(link.key)) }})),
                      {{ pgscd.literal(link.occurred_at) }}, {{ pgscd.literal(link.surrogate) }}, early_facts => {{ pgscd.literal(link.early_facts) }});
    {% endfor %}
    call scd.refresh(array[{{ pgscd.name_of(this) }}]);
  {% endif %}
{% endmacro %}
