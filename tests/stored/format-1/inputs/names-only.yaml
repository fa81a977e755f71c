hosts: [a, "b[8-10]", {name: c, agent: "[2001:db8::1]:7470"}]
