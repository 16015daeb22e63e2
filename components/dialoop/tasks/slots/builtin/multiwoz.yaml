# MultiWOZ's seven domains. The tables are the corpus's own database files.
goal_sizes: [0.34, 0.51, 0.15]
domains:
  restaurant:
    table: restaurant_db.json
    key: name
    offer: true
    book: 0.55
    words: [place to eat, place to dine]
    slots:
      area: &area
        roles: [search, attribute]
        words: [part of town, side of town, location]
        aliases: {center: centre, city centre: centre, town centre: centre, central: centre, downtown: centre,
                  northern: north, southern: south, eastern: east, western: west}
        phrases: ["in the {}", "in the {} of town", "on the {} side"]
      price range: &price
        roles: [search, attribute]
        column: pricerange
        words: [price, budget]
        aliases: {moderately priced: moderate, moderately: moderate, mid-range: moderate, inexpensive: cheap,
                  cheaper: cheap, affordable: cheap, cheaply: cheap, upscale: expensive, fancy: expensive,
                  high end: expensive, luxury: expensive, expensively: expensive}
      food:
        roles: [search, attribute]
        label: cuisine
        words: [type of food]
        phrases: ["{} food", "serving {} food", "I fancy {}"]
      name: &name {roles: [search], phrases: ["tell me about {}", "it is called {}", "I am looking for {}"]}
      address: {roles: [attribute]}
      phone: &phone {roles: [attribute], label: phone number, words: [telephone, contact number, number]}
      postcode: &postcode {roles: [attribute], words: [postal code, zip code]}
      book day: &day
        roles: [detail]
        label: day
        values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
        aliases: &days {mon: monday, tue: tuesday, tues: tuesday, wed: wednesday, thu: thursday, thurs: thursday,
                        fri: friday, sat: saturday, sun: sunday}
      book people: &people
        roles: [detail]
        label: number of people
        words: [people, party, guests, tickets, seats]
        values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
        phrases: ["for {} people", "for {}", "there are {} of us", "{} people", "a party of {}", "book for {}"]
        sayings: {1: [just me, only for myself, I am on my own], 2: [me and my wife, my friend and I, for both of us]}
      book time: {roles: [detail], label: time, time: any, phrases: ["at {}", "for {}", "a table at {}"]}
  hotel:
    table: hotel_db.json
    key: name
    offer: true
    book: 0.55
    words: [place to stay, room, accommodation]
    slots:
      area: *area
      price range: *price
      type: {roles: [search, attribute], aliases: {guesthouses: guesthouse, hotels: hotel, b&b: guesthouse}}
      stars: {roles: [search, attribute], label: star rating, phrases: ["{} stars", "with {} stars", "a {} star one"]}
      parking: {roles: [search, attribute], label: free parking, aliases: {free: yes}}
      internet: {roles: [search, attribute], label: free wifi, words: [wifi], aliases: {free: yes}}
      name: *name
      address: {roles: [attribute]}
      phone: *phone
      postcode: *postcode
      book day: *day
      book people: *people
      book stay:
        roles: [detail]
        label: number of nights
        words: [nights, days, how long]
        values: [1, 2, 3, 4, 5, 6, 7, 8]
        phrases: ["for {} nights", "{} nights", "staying {} days"]
  attraction:
    table: attraction_db.json
    key: name
    offer: true
    words: [place to visit, place to go, thing to do, sight]
    openers: ["What is there to see?", "I want to do some sightseeing.", "What can I do in town?"]
    slots:
      area: *area
      type:
        roles: [search, attribute]
        words: [kind]
        aliases: {multiple sports: mutliple sports, museums: museum, colleges: college, theater: theatre,
                  sports: mutliple sports, pool: swimmingpool, swimming: swimmingpool, club: nightclub, boating: boat,
                  concert: concerthall, movie: cinema, church: architecture, gallery: museum}
        phrases: ["I want to visit a {}", "is there a {}", "a {}"]
      name: *name
      address: {roles: [attribute]}
      phone: *phone
      postcode: *postcode
      entrance fee: {roles: [attribute], words: [admission, entry fee, fee]}
  train:
    table: train_db.json
    key: train id
    book: 0.5
    slots:
      departure:
        roles: [required]
        words: [from, departure station]
        phrases: &from ["from {}", "leaving from {}", "I am starting in {}", "out of {}"]
      destination:
        roles: [required]
        words: [to, going, heading]
        phrases: &to ["to {}", "going to {}", "I need to get to {}", "arriving in {}"]
      day: {roles: [required], aliases: *days}
      leave at:
        roles: [search, attribute]
        column: leaveAt
        time: from
        label: departure time
        words: [leave, depart]
        phrases: &leaving ["leaving at {}", "leaving after {}", "after {}", "I want to leave at {}", "departing at {}"]
        questions: ["When does it leave?", "What time does it go?"]
      arrive by:
        roles: [search, attribute]
        column: arriveBy
        time: until
        label: arrival time
        words: [arrive]
        phrases: &arriving ["arriving by {}", "I need to be there by {}", "by {}", "to arrive before {}", "getting in at {}"]
        questions: ["When does it arrive?", "What time does it get there?"]
      train id: {roles: [attribute], column: trainID, label: train number}
      price: {roles: [attribute], words: [fare, cost]}
      duration: {roles: [attribute], label: travel time}
      book people: *people
  taxi:
    # The corpus has no table of taxis, so these are made up. The numbers are from the range kept for fiction.
    weight: 0.5
    words: [cab, ride]
    rows:
      - {type: black toyota, phone: "07700900141"}
      - {type: white skoda, phone: "07700900252"}
      - {type: grey volvo, phone: "07700900363"}
    slots:
      departure:
        roles: [required]
        words: [from, pick up]
        phrases: *from
        values: &places [the hotel, the restaurant, the attraction, the station]
        values_from: &venues [hotel, restaurant, attraction]
      destination: {roles: [required], words: [to, going], phrases: *to, values: *places, values_from: *venues}
      leave at: {roles: [search], time: any, label: departure time, words: [leave, depart], phrases: *leaving}
      arrive by: {roles: [search], time: any, label: arrival time, words: [arrive], phrases: *arriving}
      type: {roles: [attribute], label: car, words: [car type, vehicle]}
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
