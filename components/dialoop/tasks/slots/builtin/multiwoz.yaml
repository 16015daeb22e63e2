# MultiWOZ's seven domains. The tables are the corpus's own database files.
goal_sizes: [0.34, 0.51, 0.15]
domains:
  restaurant:
    table: restaurant_db.json
    key: name
    offer: true
    book: 0.55
    slots:
      area: &area {roles: [search, attribute], aliases: {center: centre, city centre: centre, town centre: centre}}
      price range: &price
        roles: [search, attribute]
        column: pricerange
        aliases: {moderately priced: moderate, moderately: moderate, inexpensive: cheap}
      food: {roles: [search, attribute], label: cuisine}
      name: {roles: [search]}
      address: {roles: [attribute]}
      phone: &phone {roles: [attribute], label: phone number}
      postcode: {roles: [attribute]}
      book day: &day
        roles: [detail]
        label: day
        values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
      book people: &people {roles: [detail], label: number of people, values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
      book time: {roles: [detail], label: time, time: any}
  hotel:
    table: hotel_db.json
    key: name
    offer: true
    book: 0.55
    slots:
      area: *area
      price range: *price
      type: {roles: [search, attribute], aliases: {guesthouses: guesthouse, hotels: hotel}}
      stars: {roles: [search, attribute], label: star rating}
      parking: {roles: [search, attribute], label: answer on free parking, aliases: {free: yes}}
      internet: {roles: [search, attribute], label: answer on free wifi, aliases: {free: yes}}
      name: {roles: [search]}
      address: {roles: [attribute]}
      phone: *phone
      postcode: {roles: [attribute]}
      book day: *day
      book people: *people
      book stay: {roles: [detail], label: number of nights, values: [1, 2, 3, 4, 5, 6, 7, 8]}
  attraction:
    table: attraction_db.json
    key: name
    offer: true
    slots:
      area: *area
      type:
        roles: [search, attribute]
        aliases: {multiple sports: mutliple sports, museums: museum, colleges: college, theater: theatre}
      name: {roles: [search]}
      address: {roles: [attribute]}
      phone: *phone
      postcode: {roles: [attribute]}
      entrance fee: {roles: [attribute]}
  train:
    table: train_db.json
    key: train id
    book: 0.5
    slots:
      departure: {roles: [required]}
      destination: {roles: [required]}
      day: {roles: [required]}
      leave at: {roles: [search, attribute], column: leaveAt, time: from, label: departure time}
      arrive by: {roles: [search, attribute], column: arriveBy, time: until, label: arrival time}
      train id: {roles: [attribute], column: trainID, label: train number}
      price: {roles: [attribute]}
      duration: {roles: [attribute], label: travel time}
      book people: *people
  taxi:
    # The corpus has no table of taxis, so these are made up. The numbers are from the range kept for fiction.
    weight: 0.5
    rows:
      - {type: black toyota, phone: "07700900141"}
      - {type: white skoda, phone: "07700900252"}
      - {type: grey volvo, phone: "07700900363"}
    slots:
      departure: &place {roles: [required], values: [the hotel, the restaurant, the attraction, the station]}
      destination: *place
      leave at: {roles: [search], time: any, label: departure time}
      arrive by: {roles: [search], time: any, label: arrival time}
      type: {roles: [attribute], label: car}
      phone: *phone
  hospital:
    table: hospital_db.json
    weight: 0.2
    slots:
      department: {roles: [search]}
      address: {roles: [attribute], default: "Hills Rd, Cambridge"}
      phone: *phone
      postcode: {roles: [attribute], default: CB20QQ}
  police:
    table: police_db.json
    weight: 0.2
    slots:
      address: {roles: [attribute]}
      phone: *phone
      postcode: {roles: [attribute], default: CB11JG}
