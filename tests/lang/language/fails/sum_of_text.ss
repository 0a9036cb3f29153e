$prices = "1\n2"
%sum $prices # error: (%lines $prices)
