# Customer service of a made-up clothes shop.
goal_sizes: [0.5, 0.4, 0.1]
domains:
  order:
    table: orders.csv
    key: order id
    openers: ["Where is my order?", "I am waiting for a parcel.", "I would like to check on an order."]
    slots:
      order id: &order
        roles: [required]
        label: order number
        phrases: ["the order number is {}", "it is order {}", "my confirmation says {}"]
      status: {roles: [attribute], questions: ["Has it shipped?", "What is its status?"]}
      delivery day: {roles: [attribute], questions: ["When will it arrive?", "Which day is it due?"]}
      carrier: {roles: [attribute], questions: ["Who is delivering it?", "Which courier has it?"]}
      tracking number: {roles: [attribute], questions: ["Is there a tracking number?", "How can I track it?"]}
  return:
    table: orders.csv
    key: order id
    book: 1
    booking: return
    openers: ["I want to send something back.", "I need to return an item.", "How do I make a return?"]
    slots:
      order id: *order
      refund: &refund
        roles: [attribute]
        column: total
        questions: ["How much will I get back?", "What will the refund be?"]
      return window: {roles: [attribute], questions: ["How long do I have?", "What is the deadline?"]}
      reason: {roles: [detail], values: [too small, too large, faulty, not as pictured], phrases: ["it is {}"]}
      refund method: &method
        roles: [detail]
        values: [card, store credit, bank transfer]
        phrases: ["refund me by {}", "I would take the money as {}"]
      drop off: {roles: [detail], label: drop-off point, values: [locker, post office, shop], phrases: ["I can take it to a {}"]}
  exchange:
    table: orders.csv
    key: order id
    book: 1
    booking: exchange
    openers: ["I would like to swap an item.", "Can I exchange something?", "I ordered the wrong one."]
    slots:
      order id: *order
      exchange fee: {roles: [attribute], questions: ["Does it cost anything?", "Is there a fee?"]}
      return window: {roles: [attribute], questions: ["How long do I have?", "What is the deadline?"]}
      new size: {roles: [detail], values: [small, medium, large, extra large], phrases: ["I need a {}", "make it size {}"]}
      new colour: {roles: [detail], values: [black, navy, green, red, beige], phrases: ["I want it in {}", "{} this time"]}
  cancellation:
    table: orders.csv
    key: order id
    book: 1
    booking: cancellation
    openers: ["Please cancel my order.", "I no longer want what I ordered.", "I need to stop an order."]
    slots:
      order id: *order
      refund: *refund
      refund time: {roles: [attribute], questions: ["When will I have the money?", "How long does a refund take?"]}
      reason:
        roles: [detail]
        values: [ordered by mistake, found it cheaper, changed my mind]
        phrases: ["I {}"]
      refund method: *method
  product:
    table: products.csv
    key: name
    offer: true
    weight: 1.5
    openers: ["I am looking for something to wear.", "Can you help me find a product?", "I want to buy something."]
    slots:
      category: {roles: [search, attribute], phrases: ["I need a {}", "I am after a {}"], questions: ["What kind of item is it?"]}
      colour: {roles: [search, attribute], phrases: ["I like {}", "it should be {}"], questions: ["What colour is it?"]}
      price range: {roles: [search], phrases: ["something {}", "keep it {}"]}
      material: {roles: [search, attribute], phrases: ["it should be made of {}", "I prefer {}"], questions: ["What is it made of?"]}
      name: {roles: [search], phrases: ["I saw the {}", "it is called the {}"]}
      price: {roles: [attribute], questions: ["How much is it?", "What does it cost?"]}
      stock: {roles: [attribute], questions: ["Is it in stock?", "Do you have any left?"]}
      warranty: {roles: [attribute], questions: ["Is there a warranty?", "How long is it guaranteed?"]}
  complaint:
    table: orders.csv
    key: order id
    book: 1
    booking: settlement
    openers: ["I want to complain.", "I am very unhappy with my order.", "This is not acceptable."]
    slots:
      order id: *order
      problem:
        roles: [required]
        values: [late, damaged, incomplete, the wrong item]
        phrases: ["the delivery was {}", "what came was {}"]
      refund time: {roles: [attribute], questions: ["When will I have the money?", "How long does a refund take?"]}
      compensation:
        roles: [concession]
        values: [free delivery next time, a 10% voucher, a 25% refund, a 50% refund]
        questions: ["What will you do about it?", "I expect compensation."]
