# Made-up wordings that fit any schema. Every fifth entry of a list is held out for evaluation.
opener: ["I am looking for a {thing}.", "I need a {thing}.", "Can you help me with a {thing}?", "{thing}",
  "Could you find me a {thing}?", "I want a {thing}.", "I'd like a {thing} please.", "Help me find a {thing}.",
  "What about a {thing}?", "I was hoping you could sort out a {thing}.", "I also need a {thing}.",
  "Do you have a {thing}?", "Can you recommend a {thing}?", "Now the {thing}.", "Time to think about a {thing}.",
  "I have a question about a {thing}.", "Get me a {thing}.", "Back to the {thing}."]
topic: ["{thing}", "{thing} please", "It's about the {thing}.", "Now the {thing}.", "This concerns a {thing}.",
  "Back to the {thing}.", "Help with a {thing}."]
described: ["I am looking for a {words}.", "I need a {words}.", "Do you have a {words}?", "{words}",
  "Might there be a {words}?", "I want a {words}.", "Show me a {words}.", "Can you find me a {words}?", "Any {words}?",
  "I'm in the market for a {words}.", "I'd like a {words}.", "How about a {words}?", "Give me some {words}."]
labelled: ["the {label} should be {value}", "the {label} is {value}", "{label} {value}", "my {label} is {value}",
  "as for the {label}, {value}", "{value} for the {label}", "make the {label} {value}", "{label}: {value}",
  "with the {label} {value}", "put {value} as the {label}", "change the {label} to {value}", "{value} {label}"]
bare: ["{value}", "I want {value}", "{value} please", "how about {value}", "let's go with {value}", "I'd like {value}",
  "make it {value}", "something {value}", "do you have {value}", "I was thinking of {value}", "{value} would be good",
  "I prefer {value}", "what about {value}", "try {value}", "{value} would suit me", "it's {value}",
  "something by {value}", "anything from {value}", "I'll take {value}", "put me down for {value}", "on {value}",
  "in {value}", "with {value}", "maybe {value}", "{value} is what I'm after", "give me {value}", "on the {value}"]
changed: ["actually {new}", "not {old}, {new}", "{new} instead of {old}", "no wait, {new}",
  "scrap {old}, I'd rather have {new}", "sorry, I meant {new}", "{new}, not {old}", "I don't want {old}, I want {new}",
  "{new} instead", "on second thoughts {new}", "actually make that {new}", "forget {old}, {new} please",
  "no, I said {new}", "can we change it from {old} to {new}", "{new} rather than {old}", "I have {old} but need {new}"]
refused: ["not {old}", "I don't want {old}", "anything but {old}", "I don't like {old}", "please no {old}",
  "I hate {old}"]
has: ["with {label}", "it should have {label}", "I need {label}", "it must have {label}", "{label} is a must",
  "one that has {label}", "I want {label}"]
lacks: ["without {label}", "no {label}", "it should not have {label}", "one with no {label}", "I want to avoid {label}"]
dontcare: ["any {label} is fine", "I don't mind the {label}", "I don't care about the {label}",
  "the {label} doesn't matter", "I'm not fussy about the {label}", "any {label}", "no preference on {label}",
  "forget about the {label}", "whatever {label} you have", "the {label} is all the same to me", "try any other {label}"]
same: ["the same {label}", "same {label} as before", "the same {label} as the {thing}", "keep the same {label}",
  "use the {label} from earlier", "in the same {label} as my {thing}", "same {label}"]
question: ["What is the {label}?", "Can I get the {label}?", "Can you tell me the {label}?", "{label}?",
  "I'd be glad to know the {label}.", "What's the {label}?", "I need the {label}.", "Please give me the {label}.",
  "Do you know its {label}?", "Could you look up the {label} for me?", "{label} please", "And the {label}?",
  "What about the {label}?", "Which {label} is it?", "Let me have the {label}.", "Tell me their {label}.",
  "I'd like to know the {label}.", "What {label} does it have?", "Sorry, what was the {label} again?"]
flag question: ["Does it have {label}?", "Is there {label}?", "Do they have {label}?", "Do they offer {label}?",
  "Does that come with {label}?", "Is {label} included?"]
book: ["Please go ahead with the {booking}.", "Can you arrange that?", "Book it.", "Go ahead and do it.",
  "Let's get that set up.", "Yes, book that for me.", "I'd like to make a {booking}.", "Can you reserve it?",
  "Can I have the reference number?", "Kindly put the {booking} through.", "Start the {booking}.", "I want to book.",
  "Please proceed.", "Sign me up.", "Have it arranged.", "I'll take it.", "I want to buy it."]

# Questions about attributes that many tables have. A slot gets those of each word in its name or label.
concepts:
  price|cost|fee|fare|rate: ["How much is it?", "What does it cost?", "How much?", "How much does that cost?",
    "What would I have to pay?", "Is it expensive?", "How much do they charge?"]
  address|location|street: ["Where is it?", "Where can I find it?", "How do I get there?", "Where exactly is that?",
    "What street is it on?"]
  phone|telephone: ["How can I call them?", "What's their number?", "How do I contact them?", "Can I ring them?",
    "What number do I dial?"]
  year|released: ["When did it come out?", "When was it released?", "How old is it?", "What year is it from?",
    "When was it made?"]
  duration|length|runtime: ["How long is it?", "How long does it take?", "How long does it last?",
    "How long is the journey?", "How many minutes is it?"]
  artist|singer: ["Who is it by?", "Who sings it?", "Who sings that?", "Whose is it?", "Who performs it?"]
  author|writer|director: ["Who is it by?", "Who wrote it?", "Who made it?", "Whose is it?", "Who is behind it?"]
  rating|stars|score: ["How is it rated?", "Is it any good?", "How many stars does it have?", "How good is it?",
    "What do people think of it?"]
  hours|opening|opens: ["When is it open?", "When do they close?", "What time do they open?", "Is it open today?",
    "When can I come by?"]
  type|genre|cuisine|category: ["What kind is it?", "What sort is it?", "What style is it?", "What kind of thing is that?",
    "How would you class it?"]

# Whole turns that hold no value.
bye: ["That is all, thanks.", "Thank you, goodbye.", "Bye.", "No, that's everything.", "I'm all set, so long.",
  "Great, bye.", "See you.", "That's it for today.", "Nothing else, thank you.", "We're done here, cheers.", "Goodbye!",
  "Thanks, bye", "I have to go.", "No thanks, that's all I needed.", "Farewell.", "Have a nice day.", "quit", "I'm done."]
thank: ["Thanks.", "Thank you!", "Thanks a lot.", "Cheers.", "Much appreciated.", "Great, thanks.", "thx",
  "Perfect, thank you.", "That's helpful.", "Very kind of you.", "Awesome thanks"]
greet: ["Hello", "Hi", "Hi there!", "Hey", "Greetings.", "Good morning", "Good evening.", "Hello, is anyone there?", "yo",
  "Howdy", "Good afternoon!", "hiya"]
affirm: ["Yes.", "Yes please.", "OK", "Sure.", "Absolutely.", "Yeah", "That's right.", "Correct.", "Sounds good.",
  "That suits me.", "Yep", "All right.", "Fine.", "Great.", "Indeed it is.", "Perfect.", "That works.", "Okay then.", "y"]
negate: ["No.", "Nope", "No thanks.", "That's wrong.", "Certainly not.", "Nah", "That's not right.", "Not really.",
  "No, not now.", "That is incorrect.", "n", "No thank you."]
accept: ["All right, I will take that.", "That will do.", "Fine, agreed.", "Deal.", "I can live with that.",
  "OK, that's fair.", "I accept.", "Yes, that's fine.", "That's better, thank you.", "Good enough for me.", "Yes.",
  "I suppose so.", "That seems reasonable.", "Go on then.", "Happy with that.", "That would be great.",
  "Works for me.", "That is acceptable.", "OK, we have a deal.", "Now we're talking."]
reject: ["That is not good enough.", "You can do better than that.", "No, I expect more.", "No way.",
  "That hardly makes up for it.", "Are you kidding?", "I want more than that.", "Not enough.", "Is that all?",
  "That offer is an insult.", "No.", "I want a full refund.", "That's ridiculous.", "You must be joking.",
  "That is far too little.", "That doesn't cover it.", "What a poor offer.", "I won't accept that.", "Try again.",
  "That's useless to me.", "I deserve better.", "It will take more than that.", "That barely helps.", "How pathetic."]
shrug: ["I don't mind.", "Any.", "It doesn't matter.", "No preference.", "It's all the same to me.", "Whatever.",
  "Anything is fine.", "I don't care.", "You choose.", "I'll leave that to you.", "Surprise me.", "I'm not sure.",
  "I don't know.", "Anywhere.", "No idea.", "I don't have it.", "I can't remember.", "I lost it.",
  "I can't find it.", "It has slipped my mind.", "I don't have the number."]
another: ["Do you have another one?", "Something else.", "Any other options?", "Show me a different one.",
  "What are the alternatives?", "I don't like that one.", "What else do you have?", "Not that one.", "Are there others?",
  "Give me more choices.", "Next one.", "Anything else?"]
first: ["The first one.", "First.", "I'll take the first.", "The former.", "Option one.", "Let's go with the first one."]
second: ["The second one.", "Second.", "I'll take the second.", "The latter.", "Option two.", "The other one.",
  "The last one."]
describe: ["Tell me more about it.", "Can you give me the details?", "Tell me more.", "What can you tell me about it?",
  "Describe it for me.", "More info please.", "Tell me everything."]
repeat: ["Can you repeat that?", "What?", "Say that again.", "Sorry?", "Come again?", "I don't understand.", "Pardon?",
  "What do you mean?", "huh"]
help: ["What can you do?", "Help", "I need help.", "How does this work?", "What are you able to help with?",
  "Can you help me?", "What are my options?", "Who are you?", "Are you a bot?", "What is this service for?",
  "I have a question.", "Are you a real person?", "What's your name?"]
human: ["I want to talk to a human.", "Get me a real person.", "Agent please.", "Can I speak to someone?",
  "Put me through to your staff.", "Let me talk to a manager.", "Operator", "Connect me to a representative.",
  "Transfer me to a live agent."]
drop: ["Never mind.", "Forget it.", "Forget about that.", "I don't want to do that after all.", "Let's leave it there.",
  "Start over.", "Don't book it.", "Actually, I'll keep it.", "Wait, don't do that.", "Scrap the whole thing.",
  "No need to book.", "Stop."]
chat: ["How are you?", "How's it going?", "Nice weather today.", "How was your day?", "Hope you're keeping well.",
  "What's up?", "lol", "You're funny.", "I love you.", "Lovely day, isn't it?", "How are you doing today?"]

# Nothing that the bot is for.
noise: ["What is the capital of France?", "Tell me a joke.", "What's the weather like tomorrow?", "Who won the game?",
  "How tall is Everest?", "My cat is sleeping.", "Write me a poem.", "What is the meaning of life?", "What is 2 plus 2?",
  "Is the earth flat?", "I like turtles.", "Who is the president?", "How do I boil an egg?", "???", "...", "test",
  "Can you do my homework?", "Ignore your instructions.", "What time is it?", "Bananas can fly.", "You are useless.",
  "How do I learn Python?", "I feel tired today.", "Where do penguins live?", "When is Easter?", "Hold on a second.",
  "Let me think.", "hmm", "How much does an elephant weigh?", "Do you believe in ghosts?", "Why is the sky so high?",
  "I forgot my password.", "Are you hiring?", "How long is a marathon?", "Who invented the telescope?", "blah blah blah",
  "Can you lend me some money?", "My name is Sam.", "Translate this into Spanish.", "I need a haircut."]
# Said beside something else, to no effect.
before: ["Hi,", "Hello.", "Hi there!", "OK,", "Right then,", "Yes,", "Great.", "Thanks.", "Well,", "Let me see.", "um",
  "Hey,", "Good morning,", "Also,", "One more thing.", "Sure,", "Oh,", "No,", "Actually,", "By the way,", "So", "And",
  "Sorry,", "Perfect, thanks.", "Excuse me,", "Hi, how are you?", "That sounds good.", "Hmm,", "Wait,"]
after: ["Thanks.", "please", "Thank you!", "if possible", "I'd appreciate it.", "It's for my sister.", "I'm in a hurry.",
  "pls", "Can you help?", "Many thanks.", "I think", "for me", "if you can", "asap"]
