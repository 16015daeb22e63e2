# Customer service of a made-up clothes shop. Every fifth entry of a list of wordings is held out for evaluation.
goal_sizes: [0.5, 0.4, 0.1]
domains:
  order:
    table: orders.csv
    key: order id
    words: [parcel, package, delivery, shipment]
    openers:
      - I have a question about my order.
      - I am waiting for a parcel.
      - I would like to check on an order.
      - Can you look up my order?
      - It is about a package that I am expecting.
      - I placed an order last week.
      - I need help with a delivery.
      - I ordered something a few days ago.
      - Could you check something on my shipment?
      - I want an update on something I ordered.
      - I am still waiting for my things.
      - Can you check my purchase for me?
      - I bought something and want to know how it is getting on.
      - My question is about a parcel on its way to me.
      - Please look into my recent order.
    slots:
      order id: &order
        roles: [required]
        label: order number
        words: [order no, order reference, number]
        phrases: ["the order number is {}", "it is order {}", "order {}", "order #{}", "my confirmation says {}",
                  "for order {}", "my order is {}", "number {}", "it is {}", "the receipt shows {}", "{}"]
      status:
        roles: [attribute]
        questions: ["Has it shipped?", "Where is my order?", "Where is my parcel?", "Has it been sent yet?",
                    "Has it left the warehouse?", "What is happening with my order?", "Is it on its way?",
                    "Where is it?", "I want to track my order.", "How far along is it?", "Where is my stuff?",
                    "Any news on my package?", "Has my order been dispatched?", "What stage is it at?",
                    "Is it still being packed?", "Has it gone out?", "What is the progress on it?"]
      delivery day:
        roles: [attribute]
        words: [delivery date, arrival date, eta]
        questions: ["When will it arrive?", "Which day is it due?", "When do I get it?", "When is my order coming?",
                    "When can I expect it?", "When will it be delivered?", "How long until it gets here?",
                    "Will it come this week?", "When will my parcel get here?", "What day does it turn up?"]
      carrier:
        roles: [attribute]
        words: [courier, delivery company, shipping company]
        questions: ["Who is delivering it?", "Which courier has it?", "Who is bringing it?", "How is it being sent?",
                    "Which company is shipping it?", "Who delivers it?", "Is it coming by post?"]
      tracking number:
        roles: [attribute]
        words: [tracking code, tracking info, tracking link]
        questions: ["Is there a tracking number?", "How can I track it?", "Can I follow it online?"]
  return:
    table: orders.csv
    key: order id
    book: 1
    booking: return
    words: [returns]
    openers:
      - I want to send something back.
      - I need to return an item.
      - How do I make a return?
      - I would like to return my order.
      - Something I bought has to go back.
      - Can I return it?
      - I want a refund.
      - I want my money back.
      - I need to return a jacket that I bought.
      - I am returning a purchase.
      - Can I send it back?
      - I would like to return these shoes.
      - Please start a return.
      - I do not want to keep what you sent.
      - I need a returns label.
      - Will you take this back?
      - I would like to be refunded for an item.
      - This is going back to you.
      - I want to give it back.
      - I wish to hand an item back.
    slots:
      order id: *order
      refund: &refund
        roles: [attribute]
        column: total
        words: [refund amount]
        questions: ["How much will I get back?", "What will the refund be?", "How much is the refund?",
                    "How much money do I get?", "What amount comes back to me?", "Do I get a full refund?",
                    "How much will you refund?"]
      return window: &window
        roles: [attribute]
        words: [deadline, time limit, returns policy]
        questions: ["How long do I have?", "What is the deadline?", "How many days do I have?",
                    "Until when can I do that?", "By when must it be with you?", "Is it too late?",
                    "How much time do I have to send it?"]
      reason:
        roles: [detail]
        values: [too small, too large, faulty, not as pictured]
        aliases: {too tight: too small, too short: too small, tiny: too small, too big: too large, too loose: too large,
                  too long: too large, huge: too large, baggy: too large, broken: faulty, defective: faulty,
                  damaged: faulty, torn: faulty, ripped: faulty, not as described: not as pictured}
        phrases: ["it is {}", "because it is {}", "it was {}", "they are {}", "it turned out to be {}", "it is way {}",
                  "{}"]
        sayings:
          too small: [I cannot get into it, it is a bit snug, it runs small, it is much smaller than I thought]
          too large: [it hangs off me, it runs big, it is much bigger than I thought, it is enormous]
          faulty: [the zip does not work, it has a hole in it, a seam came apart, there is a stain on it,
                   a button is missing, it fell apart, the strap broke]
          not as pictured: [it looks different from the photo, the colour is not like on the website,
                            it looks nothing like the picture, it is not what I expected]
      refund method: &method
        roles: [detail]
        values: [card, store credit, bank transfer]
        aliases: {credit card: card, debit card: card, visa: card, mastercard: card, credit: store credit,
                  gift card: store credit, voucher: store credit, shop credit: store credit, bank: bank transfer,
                  transfer: bank transfer, bank account: bank transfer, wire: bank transfer}
        phrases: ["refund me by {}", "I would take the money as {}", "back to my {}", "refund to {}", "pay me via {}",
                  "put it on my {}", "by {}", "{}"]
        sayings: {card: [the way I paid, the original payment method]}
      drop off:
        roles: [detail]
        label: drop-off point
        values: [locker, post office, shop]
        aliases: {store: shop, in store: shop, post: post office, mail: post office, parcel locker: locker}
        phrases: ["I can take it to a {}", "I will drop it at the {}", "at a {}", "I will bring it to your {}",
                  "I would leave it at the {}", "by {}", "{}"]
  exchange:
    table: orders.csv
    key: order id
    book: 1
    booking: exchange
    words: [swap]
    openers:
      - I would like to swap an item.
      - Can I exchange something?
      - I ordered the wrong one.
      - I need a different size.
      - Could I trade this for another one?
      - I want to exchange my order.
      - Can I swap it?
      - Can I get it in another colour?
      - The shirt I bought is too small, can I exchange it?
      - I would like to change what I bought for a different one.
      - It is too big, so I want to swap it.
      - I need to exchange a jumper.
      - Can you replace it with a different one?
      - I picked the wrong size.
      - Could you send another in its place?
      - I would like to switch it for a bigger one.
      - I need a replacement in another size.
      - I want the same thing in a different colour.
      - Can I change it for something that fits?
      - May I have a smaller one instead?
    slots:
      order id: *order
      exchange fee:
        roles: [attribute]
        words: [fee, charge]
        questions: ["Does it cost anything?", "Is there a fee?", "Is it free?", "How much does that cost?",
                    "Will I have to pay for that?", "Do you charge for it?"]
      return window: *window
      new size:
        roles: [detail]
        words: [size]
        values: [small, medium, large, extra large]
        aliases: {xl: extra large, x large: extra large, s: small, m: medium, l: large, med: medium}
        phrases: ["I need a {}", "make it size {}", "in a {}", "size {}", "send me a {}", "for a {}", "{}"]
      new colour:
        roles: [detail]
        words: [colour, color]
        values: [black, navy, green, red, beige]
        aliases: &colours {blue: navy, navy blue: navy, dark blue: navy, cream: beige, tan: beige}
        phrases: ["I want it in {}", "{} this time", "in {}", "for a {} one", "the {} version", "{}"]
  cancellation:
    table: orders.csv
    key: order id
    book: 1
    booking: cancellation
    words: [cancel]
    openers:
      - Please cancel my order.
      - I no longer want what I ordered.
      - I need to stop an order.
      - I want to cancel.
      - Do not send my order after all.
      - Can I still cancel it?
      - Cancel it.
      - I would like to cancel an order.
      - How do I cancel a purchase?
      - I want to call off my purchase.
      - Please do not ship it.
      - I want to withdraw my order.
      - Stop the delivery.
      - Can you undo my order?
      - Please scrap the order I just placed.
      - I need my purchase cancelled.
      - Take my order off your system.
      - I do not want my order any more.
      - Void my order.
      - I would like to back out of my order.
    slots:
      order id: *order
      refund: *refund
      refund time: &wait
        roles: [attribute]
        questions: ["When will I have the money?", "How long does a refund take?", "When do I get my refund?",
                    "How long until I get my money back?", "How soon am I paid back?", "When will I be refunded?"]
      reason:
        roles: [detail]
        values: [ordered by mistake, found it cheaper, changed my mind]
        aliases: {mistake: ordered by mistake, by accident: ordered by mistake, cheaper: found it cheaper,
                  change of mind: changed my mind}
        phrases: ["I {}", "because I {}", "I just {}", "{}", "the truth is that I {}"]
        sayings:
          ordered by mistake: [I ordered it twice, I did not mean to buy it, I clicked the wrong thing,
                               I accidentally ordered it]
          found it cheaper: [I saw a better price elsewhere, another shop sells it for less, it is too expensive]
          changed my mind: [I do not need it any more, I just do not like it, I had second thoughts]
      refund method: *method
  product:
    table: products.csv
    key: name
    offer: true
    weight: 1.5
    words: [item, clothes]
    openers:
      - I am looking for something to wear.
      - Can you help me find a product?
      - I want to buy something.
      - What do you sell?
      - I am shopping for some clothes.
      - I need a present for someone.
      - Can you recommend something?
      - Show me what you have.
      - I would like to order something new.
      - I am after a new outfit.
    slots:
      category:
        roles: [search, attribute]
        words: [kind of item, type]
        aliases: {coat: jacket, sweater: jumper, pullover: jumper, t-shirt: shirt, blouse: shirt, scarves: scarf,
                  bag: backpack, rucksack: backpack}
        phrases: ["I need a {}", "I am after a {}", "do you sell {}", "I want to buy a {}", "I am shopping for a {}",
                  "a {}", "do you have any {}", "I am looking for a {}"]
        questions: ["What kind of item is it?"]
      colour:
        roles: [search, attribute]
        words: [color]
        aliases: *colours
        phrases: ["I like {}", "it should be {}", "in {}", "do you have it in {}", "a {} one"]
        questions: ["What colour is it?", "What colour does it come in?"]
      price range:
        roles: [search]
        words: [budget, price]
        aliases: {inexpensive: cheap, affordable: cheap, cheaper: cheap, cheapest: cheap, low cost: cheap,
                  expensive: premium, luxury: premium, high end: premium, mid priced: mid-range, moderate: mid-range}
        phrases: ["something {}", "keep it {}"]
        sayings:
          cheap: [I am on a budget, nothing too pricey, not too expensive, I do not want to spend much]
          mid-range: [somewhere in the middle, an average price]
          premium: [the best you have, top quality]
      material:
        roles: [search, attribute]
        words: [fabric]
        aliases: {woollen: wool, woolen: wool, woolly: wool}
        phrases: ["it should be made of {}", "I prefer {}", "in {}", "made from {}"]
        questions: ["What is it made of?", "What is it made from?"]
      name: {roles: [search], phrases: ["I saw the {}", "it is called the {}", "tell me about the {}", "the {}"]}
      price: {roles: [attribute], words: [cost], questions: ["How much is it?", "What does it cost?"]}
      stock:
        roles: [attribute]
        words: [availability]
        questions: ["Is it in stock?", "Do you have any left?", "Is it available?", "Is it sold out?",
                    "Can I get one right now?", "How many are left?", "Do you have it at the moment?"]
      warranty:
        roles: [attribute]
        words: [guarantee]
        questions: ["Is there a warranty?", "How long is it guaranteed?", "Does it come with a guarantee?"]
  complaint:
    table: orders.csv
    key: order id
    book: 1
    booking: settlement
    openers:
      - I want to complain.
      - I am very unhappy with my order.
      - This is not acceptable.
      - I have a complaint.
      - Your service has really let me down.
      - There is a problem with my order.
      - Something went wrong with my delivery.
      - I am furious about this order.
      - This is terrible service.
      - I wish to report an issue with what you sent.
      - I am really disappointed in you.
      - I have been treated badly.
      - What an awful experience.
      - You have messed up my order.
      - I am not satisfied at all.
      - I am fed up with this company.
      - Who do I complain to?
      - I am angry about how this was handled.
      - This is a disgrace.
      - I have never had such poor treatment.
    slots:
      order id: *order
      problem:
        roles: [required]
        words: [issue]
        values: [late, damaged, incomplete, the wrong item]
        aliases: {delayed: late, overdue: late, broken: damaged, torn: damaged, ripped: damaged, crushed: damaged,
                  the wrong thing: the wrong item, the wrong product: the wrong item}
        phrases: ["the delivery was {}", "what came was {}", "my order arrived {}", "my parcel is {}",
                  "the package turned up {}", "it came {}", "it was {}"]
        sayings:
          late: [it took weeks to come, it should have been here days ago, it never arrived, I have waited for ages]
          damaged: [the box was smashed, it came in pieces, it was soaking wet]
          incomplete: [something is missing, only half of it came, an item was not in the box, one item is missing]
          the wrong item: [you sent me something else, this is not what I ordered, I got somebody else's order]
      refund time: *wait
      compensation:
        roles: [concession]
        values: [free delivery next time, a 10% voucher, a 25% refund, a 50% refund]
        questions: ["What will you do about it?", "I expect compensation.", "How will you make up for it?",
                    "I want something for the trouble.", "What can you offer me?", "Can I get a discount?"]
