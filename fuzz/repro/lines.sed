# Turns each line into a C string and a comma.
s/[\\"?]/\\&/g
s/.*/"&",/
