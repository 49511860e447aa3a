include + "endless_include"; // error: `endless_include` includes itself without end
