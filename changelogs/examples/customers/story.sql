-- Two customers are loaded.
INSERT INTO customer VALUES (29485, 'Noor', 'Haddad', 'Ridge Cycles'), (29489, 'Frances', 'Adams', 'Area Bike Accessories');
INSERT INTO address VALUES (1, 'Van Nuys', 'California'), (2, 'Modesto', 'California');
INSERT INTO customer_address VALUES (29485, 1), (29489, 2);

SELECT scd1_merge('dim_customer_type1');

SELECT scd2_merge('dim_customer_type2');

SELECT scd2_merge('dim_customer');

-- Customer 29489 moves from Modesto to Phoenix, and two more arrive.
INSERT INTO customer VALUES (29490, 'Ines', 'Moreau', 'Spoke and Wheel'), (29492, 'Kenji', 'Sato', 'Harbor Bikes');
INSERT INTO address VALUES (3, 'Phoenix', 'Arizona'), (4, 'Portland', 'Oregon'), (5, 'Tacoma', 'Washington');
UPDATE customer_address SET address_id = 3 WHERE customer_id = 29489;
INSERT INTO customer_address VALUES (29490, 4), (29492, 5);

-- Type 1 overwrites her row, and she keeps her surrogate key.
SELECT scd1_merge('dim_customer_type1');

-- Type 2 ends the Modesto row where the Phoenix row starts.
SELECT scd2_merge('dim_customer_type2');

SELECT scd2_merge('dim_customer');
