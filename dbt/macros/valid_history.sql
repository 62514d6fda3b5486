{% test valid_history(model) %}
  select * from scd.validate({{ pgscd.name_of(model) }})
{% endtest %}
