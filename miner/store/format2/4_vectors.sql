-- Vectors are now stored on the default model's scale. Those of other models are made again by the next pass.
DELETE FROM vectors WHERE model NOT LIKE '%all-MiniLM-L6-v2';
